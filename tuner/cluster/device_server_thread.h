#ifndef HONE_TUNER_CLUSTER_DEVICE_SERVER_THREAD_H_
#define HONE_TUNER_CLUSTER_DEVICE_SERVER_THREAD_H_

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "hone/tuner/cluster/cluster_messages.h"
#include "hone/tuner/cluster/device_server.h"
#include "hone/tuner/cluster/link.h"

namespace hone {

// A server on a thread of this process.
class DeviceServerThread {
 public:
  DeviceServerThread(const std::string& name, const ServerOptions& options)
      : near_(name, orders_, reports_),
        far_("the coordinator", reports_, orders_),
        thread_([this, options] { ServeDevice(far_, options); }) {}
  ~DeviceServerThread() {
    near_.Send(message::EncodeOrder(message::Quit()));
    thread_.join();
  }

  Link& link() { return near_; }

 private:
  struct Queue {
    std::mutex mutex;
    std::deque<std::string> messages;
  };

  class End : public Link {
   public:
    End(std::string name, Queue& out, Queue& in) : name_(std::move(name)), out_(out), in_(in) {}

    std::string name() const override { return name_; }
    void Send(std::string message) override {
      const std::scoped_lock lock(out_.mutex);
      out_.messages.push_back(std::move(message));
    }
    std::optional<std::string> Receive() override {
      const std::scoped_lock lock(in_.mutex);
      if (in_.messages.empty()) return std::nullopt;
      std::string message = std::move(in_.messages.front());
      in_.messages.pop_front();
      return message;
    }

   private:
    const std::string name_;
    Queue& out_;
    Queue& in_;
  };

  Queue orders_;
  Queue reports_;
  End near_;
  End far_;
  std::thread thread_;
};

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_DEVICE_SERVER_THREAD_H_
