#include "hone/tuner/workers/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace hone {

void Channel::Send(std::string_view message) {
  const uint64_t size = message.size();
  outgoing_.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(message);
  Flush();
}

void Channel::Flush() {
  while (has_unsent()) {
    const ssize_t count = send(fd(), &outgoing_[sent_], outgoing_.size() - sent_, MSG_NOSIGNAL);
    if (count >= 0) {
      sent_ += count;
    } else if (errno == EAGAIN) {
      return;
    } else if (errno != EINTR) {
      break;  // The other end has gone, which Receive reports.
    }
  }
  outgoing_ = std::string();
  sent_ = 0;
}

std::optional<std::string> Channel::Receive() {
  while (true) {
    if (uint64_t size = 0; incoming_.size() >= sizeof(size)) {
      std::memcpy(&size, incoming_.data(), sizeof(size));
      if (incoming_.size() - sizeof(size) >= size) {
        std::string message = incoming_.substr(sizeof(size), size);
        incoming_.erase(0, sizeof(size) + size);
        return message;
      }
    }
    std::array<char, 1 << 16> chunk;
    const ssize_t count = recv(fd(), chunk.data(), chunk.size(), 0);
    if (count > 0) {
      incoming_.append(chunk.data(), count);
    } else if (count == 0 || errno != EINTR) {
      closed_ = count == 0 || errno != EAGAIN;
      return std::nullopt;
    }
  }
}

}  // namespace hone
