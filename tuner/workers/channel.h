#ifndef HONE_TUNER_WORKERS_CHANNEL_H_
#define HONE_TUNER_WORKERS_CHANNEL_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hone/util/files.h"

namespace hone {

// Whole messages over a stream socket. It waits only if the socket does, and a socket that does not
// is polled by its owner. One thread may send while another receives.
class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  void Send(std::string_view message);
  // Sends what the socket had no room for.
  void Flush();
  bool has_unsent() const { return sent_ < outgoing_.size(); }

  // The next message, if one has arrived whole.
  std::optional<std::string> Receive();
  // Whether the other end has gone, and all it sent has been received.
  bool closed() const { return closed_; }

 private:
  FileDescriptor socket_;
  std::string outgoing_;
  size_t sent_ = 0;
  std::string incoming_;
  bool closed_ = false;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_CHANNEL_H_
