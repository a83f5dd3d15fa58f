// Waits an hour in every way that Linux has, each in a process of its own, and prints
// the name of each way that ends as a timeout does, with that hour gone on every clock.
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { HOUR = 3600 };
static const struct timespec hour = {.tv_sec = HOUR};
static int silent[2];

static struct timespec in_an_hour(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  t.tv_sec += HOUR;
  return t;
}

static void ignore(int signal) { (void)signal; }

static bool by_sleep(void) { return sleep(HOUR) == 0; }
static bool by_nanosleep(void) { return syscall(SYS_nanosleep, &hour, NULL) == 0; }
static bool by_poll(void) { return poll(&(struct pollfd){.fd = silent[0], .events = POLLIN}, 1, HOUR * 1000) == 0; }
static bool by_ppoll(void) { return ppoll(NULL, 0, &hour, NULL) == 0; }
static bool by_epoll(void) { return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, HOUR * 1000) == 0; }

static bool by_deadline(void) {
  struct timespec end = in_an_hour(CLOCK_MONOTONIC);
  return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0;
}

static bool by_select(void) {
  fd_set set;
  FD_ZERO(&set);
  FD_SET(silent[0], &set);
  struct timeval left = {.tv_sec = HOUR};
  return syscall(SYS_select, silent[0] + 1, &set, NULL, NULL, &left) == 0 && !FD_ISSET(silent[0], &set) && left.tv_sec == 0;
}

static bool by_condition(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  struct timespec end = in_an_hour(CLOCK_REALTIME);
  return pthread_mutex_lock(&mutex) == 0 && pthread_cond_timedwait(&condition, &mutex, &end) == ETIMEDOUT;
}

static bool by_semaphore(void) {
  sem_t semaphore;
  struct timespec end = in_an_hour(CLOCK_REALTIME);
  return sem_init(&semaphore, 0, 0) == 0 && sem_timedwait(&semaphore, &end) < 0 && errno == ETIMEDOUT;
}

static bool by_sigtimedwait(void) {
  sigset_t none;
  return sigemptyset(&none) == 0 && sigtimedwait(&none, NULL, &hour) < 0 && errno == EAGAIN;
}

static bool by_timerfd(void) {
  int fd = timerfd_create(CLOCK_MONOTONIC, 0);
  uint64_t count;
  struct itimerspec setting = {.it_value = in_an_hour(CLOCK_MONOTONIC)};
  return timerfd_settime(fd, TFD_TIMER_ABSTIME, &setting, NULL) == 0 && read(fd, &count, sizeof count) > 0;
}

// The timer belongs to the open file, and counts each period that has ended.
static bool by_shared_timerfd(void) {
  int first = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK), fd = dup(first);
  uint64_t count;
  struct itimerspec left, setting = {.it_value = hour, .it_interval.tv_sec = 50};
  if (timerfd_settime(first, 0, &setting, NULL) != 0 || close(first) != 0 || read(fd, &count, sizeof count) >= 0) return false;
  if (timerfd_gettime(fd, &left) != 0 || left.it_value.tv_sec == 0 || left.it_interval.tv_sec != 50) return false;
  return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1) == 1 && read(fd, &count, sizeof count) > 0 && count == 3;
}

static bool by_posix_timer(void) {
  timer_t timer;
  signal(SIGALRM, ignore);
  return timer_create(CLOCK_REALTIME, NULL, &timer) == 0 && timer_settime(timer, 0, &(struct itimerspec){.it_value = hour}, NULL) == 0 && pause() < 0;
}

static void post(union sigval semaphore) { sem_post(semaphore.sival_ptr); }

static bool by_timer_thread(void) {
  sem_t semaphore;
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = post, .sigev_value.sival_ptr = &semaphore};
  struct itimerspec setting = {.it_value = in_an_hour(CLOCK_MONOTONIC)};
  return sem_init(&semaphore, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
         timer_settime(timer, TIMER_ABSTIME, &setting, NULL) == 0 && sem_wait(&semaphore) == 0;
}

static bool by_socket_timeout(void) {
  int pair[2];
  char byte;
  struct timeval timeout = {.tv_sec = HOUR};
  return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
         recv(pair[0], &byte, 1, 0) < 0 && errno == EAGAIN;
}

// The signal cuts a longer sleep short, which must tell how much is left.
static bool by_alarm(void) {
  signal(SIGALRM, ignore);
  alarm(HOUR);
  unsigned left = sleep(3 * HOUR);
  return left > HOUR && left <= 2 * HOUR;
}

static bool by_setitimer(void) {
  signal(SIGALRM, ignore);
  return setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = HOUR}, NULL) == 0 && pause() < 0;
}

enum { CLOCKS = 7 };

static void read_clocks(time_t seconds[CLOCKS]) {
  struct timespec monotonic, boot, direct;
  struct timeval wall, direct_wall;
  clock_gettime(CLOCK_MONOTONIC, &monotonic);
  clock_gettime(CLOCK_BOOTTIME, &boot);
  gettimeofday(&wall, NULL);
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &direct);
  syscall(SYS_gettimeofday, &direct_wall, NULL);
  time_t all[CLOCKS] = {monotonic.tv_sec, boot.tv_sec, wall.tv_sec, direct.tv_sec, direct_wall.tv_sec, time(NULL), syscall(SYS_time, NULL)};
  for (int i = 0; i < CLOCKS; i++) seconds[i] = all[i];
}

#define WAY(name) {#name, by_##name}
static const struct {
  const char *name;
  bool (*wait)(void);
} ways[] = {WAY(sleep),     WAY(nanosleep), WAY(deadline),     WAY(poll),    WAY(ppoll), WAY(epoll),    WAY(select),
            WAY(condition), WAY(semaphore), WAY(sigtimedwait), WAY(timerfd), WAY(alarm), WAY(setitimer),
            WAY(shared_timerfd), WAY(posix_timer), WAY(timer_thread), WAY(socket_timeout)};

int main(void) {
  if (pipe(silent) != 0) return 1;
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    if (fork() != 0) continue;
    time_t before[CLOCKS], after[CLOCKS];
    read_clocks(before);
    bool sound = ways[i].wait();
    read_clocks(after);
    for (int n = 0; n < CLOCKS; n++) sound = sound && after[n] - before[n] >= HOUR;
    printf("%s%s\n", sound ? "" : "unsound-", ways[i].name);
    return 0;
  }
  dprintf(STDOUT_FILENO, "ready\n");
  while (wait(NULL) > 0) {
  }
}
