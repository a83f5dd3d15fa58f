// The fetcher of README.md, by time, sleep and a timerfd. It speaks plain http alone: on port 80, or to http_proxy.
#define _GNU_SOURCE
#include <netdb.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { TEXT = 4096, SITES = 256 };

static struct site {
  char host[256], robots[TEXT];
  time_t read, failed, requested;
} sites[SITES];
static int known;
static double cache, retry, retry_stale, stale, pace;

static double since(time_t then) { return difftime(time(NULL), then); }

// get leaves the body in text, and tells whether the status was 200.
static bool get(const char *host, const char *path, char text[TEXT]) {
  struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
  const char *proxy = getenv("http_proxy");
  if (getaddrinfo(proxy ? "127.0.0.1" : host, proxy ? strrchr(proxy, ':') + 1 : "80", &hints, &found) != 0) return false;
  int fd = socket(found->ai_family, SOCK_STREAM, 0), status = 500;
  char reply[TEXT] = "";
  if (connect(fd, found->ai_addr, found->ai_addrlen) == 0) {
    dprintf(fd, "GET %s%s%s HTTP/1.0\r\nHost: %s\r\n\r\n", proxy ? "http://" : "", proxy ? host : "", path, host);
    recv(fd, reply, sizeof reply - 1, MSG_WAITALL);
  }
  freeaddrinfo(found);
  close(fd);
  const char *body = strstr(reply, "\r\n\r\n");
  if (!body || sscanf(reply, "%*s %d", &status) != 1 || status != 200) return false;
  snprintf(text, TEXT, "%s", body + 4);
  return true;
}

static void read_robots(struct site *s) { *(get(s->host, "/robots.txt", s->robots) ? &s->read : &s->failed) = time(NULL); }

static const char *fetch(const char *host, const char *path) {
  struct site *s = sites;
  while (s < sites + known && strcmp(s->host, host) != 0) s++;
  if (s == sites + SITES) return "too many sites";
  if (s == sites + known) snprintf(sites[known++].host, sizeof s->host, "%s", host);
  if (since(s->read) >= cache && since(s->failed) >= (since(s->read) < stale ? retry_stale : retry)) read_robots(s);
  if (since(s->read) >= stale) return "robots.txt is unreachable";
  char value[256];
  for (const char *at = s->robots; (at = strcasestr(at, "disallow:")); at++)
    if (sscanf(at, "%*s %255s", value) == 1 && strncmp(path, value, strlen(value)) == 0) return "robots.txt forbids it";
  const char *delay = strcasestr(s->robots, "crawl-delay:");
  double left = delay ? pace * strtod(strchr(delay, ':') + 1, NULL) - since(s->requested) : 0;
  if (left > 0) sleep((unsigned)left);
  static char text[TEXT];
  bool ok = get(host, path, text);
  s->requested = time(NULL);
  return ok ? text : "the page is unreachable";
}

static void serve(int fd) {
  char call[TEXT] = "", host[256], path[256];
  const char *body = NULL;
  for (ssize_t got, size = 0; !(body && strchr(body + 5, '"')); size += got, body = strstr(call, "\r\n\r\n\""))
    if ((got = read(fd, call + size, sizeof call - 1 - (size_t)size)) <= 0) return;
  bool plain = sscanf(body, " \"http://%255[^/]%255[^\"]", host, path) == 2;
  dprintf(fd, "HTTP/1.0 200 OK\r\n\r\n%s", plain ? fetch(host, path) : "not an http URL");
}

int main(int argc, char **argv) {
  struct addrinfo *address, hints = {.ai_socktype = SOCK_STREAM};
  if (argc != 8 || getaddrinfo("127.0.0.1", argv[1], &hints, &address) != 0) return 2;
  double *settings[] = {&cache, &retry, &retry_stale, &stale, &pace};
  for (int i = 0; i < 5; i++) *settings[i] = strtod(argv[i + 2], NULL);
  bool refresh = argv[7][0] == '1';
  int calls = socket(AF_INET, SOCK_STREAM, 0), timer = timerfd_create(CLOCK_MONOTONIC, 0);
  if (bind(calls, address->ai_addr, address->ai_addrlen) != 0 || listen(calls, 16) != 0) return 1;
  for (;;) {
    struct pollfd ready[] = {{.fd = calls, .events = POLLIN}, {.fd = timer, .events = POLLIN}};
    if (poll(ready, 2, -1) <= 0) continue;
    if (ready[1].revents) {
      read_robots(&sites[known - 1]);
    } else {
      int fd = accept(calls, NULL, NULL);
      serve(fd);
      close(fd);
    }
    if (refresh && known > 0) timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = (time_t)cache}, NULL);
  }
}
