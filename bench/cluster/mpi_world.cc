#include "hone/bench/cluster/mpi_world.h"

#include <mpi.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/tuner/cluster/cluster_evaluator.h"
#include "hone/tuner/cluster/cluster_messages.h"
#include "hone/tuner/cluster/device_server.h"
#include "hone/tuner/workers/pool_size.h"

// MPI's default error handler ends the job, so no call here can return a failure.

namespace hone {
namespace {

// MPI counts in int, so a message travels in pieces.
constexpr size_t kPieceBytes = size_t{1} << 24;
enum Tag : int { kPiece, kLastPiece, kGoodbye };

// Each model of device has a thread on rank 0, and they take turns at MPI.
std::mutex mpi_mutex;

bool IsComplete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

class MpiLink : public Link {
 public:
  explicit MpiLink(int peer) : peer_(peer) {}

  std::string name() const override { return absl::StrCat("rank ", peer_); }

  void Send(std::string message) override {
    size_t start = 0;
    for (; message.size() - start > kPieceBytes; start += kPieceBytes) {
      Post(message.substr(start, kPieceBytes), kPiece);
    }
    Post(message.substr(start), kLastPiece);
  }

  std::optional<std::string> Receive() override {
    const std::scoped_lock lock(mpi_mutex);
    while (!outgoing_.empty() && IsComplete(outgoing_.front().request)) outgoing_.pop_front();
    while ((receiving_ != MPI_REQUEST_NULL || BeginReceiving()) && IsComplete(receiving_)) {
      if (incoming_tag_ == kLastPiece) return std::exchange(incoming_, {});
      peer_has_left_ |= incoming_tag_ == kGoodbye;
    }
    return std::nullopt;
  }

  void SayGoodbye() { Post("", kGoodbye); }

  // Discards what arrives. True once nothing is on its way in either direction.
  bool Drain() {
    while (Receive()) continue;
    return peer_has_left_ && outgoing_.empty();
  }

 private:
  struct Piece {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void Post(std::string bytes, Tag tag) {
    const std::scoped_lock lock(mpi_mutex);
    Piece& piece = outgoing_.emplace_back(Piece{std::move(bytes)});
    MPI_Isend(piece.bytes.data(), static_cast<int>(piece.bytes.size()), MPI_BYTE, peer_, tag,
              MPI_COMM_WORLD, &piece.request);
  }

  // Even a probed message can need its sender's help to arrive, so this does not wait for it.
  bool BeginReceiving() {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(peer_, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
    if (found == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    incoming_tag_ = status.MPI_TAG;
    incoming_.resize(incoming_.size() + size);
    MPI_Imrecv(incoming_.data() + incoming_.size() - size, size, MPI_BYTE, &message, &receiving_);
    return true;
  }

  const int peer_;
  std::deque<Piece> outgoing_;
  std::string incoming_;
  int incoming_tag_ = kPiece;
  MPI_Request receiving_ = MPI_REQUEST_NULL;
  bool peer_has_left_ = false;
};

// Every rank must call it. Rank 0 serves no device.
ServerOptions OptionsOfRank(int rank) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, rank,
                      MPI_INFO_NULL, &machine);
  ServerOptions options;
  if (rank == 0) return options;
  MPI_Comm_rank(machine, &options.local_rank);
  MPI_Comm_size(machine, &options.local_count);
  MPI_Comm_free(&machine);
  // A rank that is not bound to cores of its own shares the machine's.
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / options.local_count;
  options.compilers = std::clamp(share, 1, UsefulCompilers());
  return options;
}

void Serve(const ServeFunction& serve, const ServerOptions& options) {
  // A time limit signals every rank. If this one died of it, rank 0 could not print its result.
  struct sigaction action = {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);

  MpiLink link(0);
  serve(link, options);
  link.SayGoodbye();
  for (Backoff backoff; !link.Drain();) backoff.Sleep();
}

// MPI_Finalize would wait for a silent rank for ever.
void ShutDown(std::list<MpiLink>& links, int exit_status) {
  for (MpiLink& link : links) {
    link.Send(message::EncodeOrder(message::Quit()));
    link.SayGoodbye();
  }
  const absl::Time deadline = absl::Now() + ClusterTimeouts().silent;
  for (Backoff backoff; !links.empty(); backoff.Sleep()) {
    links.remove_if([](MpiLink& link) { return link.Drain(); });
    if (links.empty() || absl::Now() < deadline) continue;
    std::cerr << "The work is over, but " << links.front().name()
              << " does not answer, so the job is ended by force.\n";
    MPI_Abort(MPI_COMM_WORLD, exit_status);
  }
}

}  // namespace

int RunOnRanks(const std::function<int(const std::vector<Link*>&)>& coordinate,
               const ServeFunction& serve) {
  // Ranks sleep between polls. Yielding in each poll too would cost a time slice per link.
  setenv("OMPI_MCA_mpi_yield_when_idle", "0", /*overwrite=*/0);
  int threading = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED) {
    std::cerr << "error: this MPI was built without threads; use one that has them\n";
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const ServerOptions options = OptionsOfRank(rank);
  int exit_status = 0;
  if (rank == 0) {
    std::list<MpiLink> ends;
    std::vector<Link*> links;
    for (int peer = 1; peer < size; ++peer) links.push_back(&ends.emplace_back(peer));
    exit_status = coordinate(links);
    ShutDown(ends, exit_status);
  } else {
    Serve(serve, options);
  }
  MPI_Finalize();
  return exit_status;
}

}  // namespace hone
