version: 1
start: ./service 127.0.0.1:{port}
restart: false
clock: true
fetch:
  url: http://127.0.0.1:{port}/
  body: {url: "{url}", limit: "{max_chars}"}
  text: text
  status: status
  final_url: url
  truncated: truncated
batch:
  url: http://127.0.0.1:{port}/
  body: {urls: "{urls}", limit: "{max_chars}"}
  text: text
  status: status
  final_url: url
  truncated: truncated
