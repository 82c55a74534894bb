#include "hone/tuner/workers/worker_main.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "hone/backends/select.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/workers/channel.h"
#include "hone/tuner/workers/compiler_process.h"
#include "hone/tuner/workers/device_with_compilers.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/worker_process.h"
#include "hone/tuner/workers/worker_program.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// The main thread listens to the pool, and each of the others profiles one job at a time.
class Worker {
 public:
  [[noreturn]] void Serve(const std::vector<const Backend*>& backends) {
    channel_.Send(message::Handshake());
    if (channel_.Receive() != message::Handshake()) _exit(0);
    if (const absl::Status opened = OpenDevice(backends); !opened.ok()) GiveUp(opened);
    const auto setup = std::get<WorkerSetup>(Receive());
    Profiler profiler(*device_, setup.problem, setup.profiler, FileDescriptor(kWorkerBlobsFd));
    const int threads = setup.size.threads + SpareThreads(device_->info(), setup.size);
    for (int thread = 0; thread < threads; ++thread) {
      std::thread([&] { Work(profiler); }).detach();
    }
    Send(message::Ready{});

    std::shared_ptr<const Workload> workload;
    while (true) {
      message::ToWorker received = Receive();
      const std::scoped_lock lock(mutex_);
      if (auto* job = std::get_if<message::Job>(&received)) {
        if (job->request.workload != nullptr) workload = job->request.workload;
        job->request.workload = workload;
        jobs_.push_back(std::move(*job));
      } else if (const auto* interrupt = std::get_if<message::Interrupt>(&received)) {
        if (compilers_.contains(interrupt->job)) compilers_[interrupt->job]->Interrupt();
      } else {
        const auto& grant = std::get<message::Grant>(received);
        grants_[grant.job] = grant.turn;
      }
      changed_.notify_all();
    }
  }

 private:
  class RemoteSupervisor : public Supervisor {
   public:
    RemoteSupervisor(Worker& worker, uint64_t job) : worker_(worker), job_(job) {}

    void Begin(Phase phase, absl::Duration allowance) override {
      DeviceWithCompilers::CompilerOfThisThread().Allow(allowance, phase == Phase::kCompiling);
      // A compiler's own process is stopped by its processor time. Its worker need not end with it,
      // however busy the cores are.
      if (phase == Phase::kCompiling && HasOfflineCompiler(worker_.device_->info()))
        allowance = 4 * allowance + absl::Minutes(1);
      worker_.Send(message::Began{job_, phase, allowance});
    }

    Turn WaitForTurn(bool exclusive, const std::string& code) override {
      worker_.Send(message::WantsTurn{job_, exclusive, code});
      std::unique_lock lock(worker_.mutex_);
      worker_.changed_.wait(lock, [&] { return worker_.grants_.contains(job_); });
      return worker_.grants_.extract(job_).mapped();
    }

   private:
    Worker& worker_;
    const uint64_t job_;
  };

  void Send(message::FromWorker message) {
    const std::string bytes = message::Encode(std::move(message));
    const std::scoped_lock lock(send_mutex_);
    channel_.Send(bytes);
  }

  [[noreturn]] void GiveUp(const absl::Status& why) {
    Send(message::Unusable{why});
    _exit(0);
  }

  // Ends the process when the pool has gone. Nothing here is worth tidying first.
  message::ToWorker Receive() {
    message::ToWorker message;
    const std::optional<std::string> bytes = channel_.Receive();
    if (!bytes || !message::Decode(*bytes, message)) _exit(0);
    return message;
  }

  static absl::StatusOr<std::vector<DeviceInfo>> Find(std::vector<const Backend*> backends,
                                                      const DeviceQuery& query) {
    if (query.same_as) {
      HONE_ASSIGN_OR_RETURN(DeviceInfo same, FindSameDevice(backends, *query.same_as));
      return std::vector{std::move(same)};
    }
    std::erase_if(backends, [&](const Backend* backend) {
      return std::ranges::find(query.apis, backend->api()) == query.apis.end();
    });
    return SelectDevices(backends, query.selector);
  }

  absl::Status OpenDevice(const std::vector<const Backend*>& backends) {
    const auto query = std::get<DeviceQuery>(Receive());
    HONE_ASSIGN_OR_RETURN(const auto devices, Find(backends, query));
    const DeviceInfo& info = devices[query.position % devices.size()];
    Send(message::Found{info, static_cast<int>(devices.size())});
    const Backend* backend = *std::ranges::find(backends, info.adapter.api, &Backend::api);
    const auto open = [this, backend, index = info.index] {
      absl::StatusOr<std::unique_ptr<Device>> device = backend->Open(index);
      if (!device.ok()) GiveUp(device.status());
      return *std::move(device);
    };
    device_ = HasOfflineCompiler(info) ? std::make_unique<DeviceWithCompilers>(
                                             info, std::async(std::launch::async, open))
                                       : open();
    return absl::OkStatus();
  }

  [[noreturn]] void Work(Profiler& profiler) {
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !jobs_.empty(); });
      const message::Job job = std::move(jobs_.front());
      jobs_.pop_front();
      CompilerProcess& compiler = DeviceWithCompilers::CompilerOfThisThread();
      compiler.Resume();
      compilers_[job.id] = &compiler;
      lock.unlock();
      RemoteSupervisor supervisor(*this, job.id);
      const absl::StatusOr<Outcome> outcome =
          profiler.Profile(job.request, job.workload_id, supervisor);
      Send(message::Finished{job.id, outcome.status(), outcome.value_or(Outcome())});
      lock.lock();
      compilers_.erase(job.id);
    }
  }

  Channel channel_{FileDescriptor(kWorkerSocketFd)};
  std::mutex send_mutex_;
  std::unique_ptr<Device> device_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<message::Job> jobs_;
  std::map<uint64_t, Turn> grants_;
  std::map<uint64_t, CompilerProcess*> compilers_;  // Of the jobs that are under way.
};

}  // namespace

void ServeIfWorker(int argc, char** argv, const std::vector<const Backend*>& backends) {
  NoteThatThisProgramServes();
  if (argc != 2 || (argv[1] != kWorkerFlag && argv[1] != kCompilerFlag)) return;
  // This ends even a worker that is paused, or stuck in a driver, when the pool is killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, argv[1] == kWorkerFlag ? "hone-worker" : "hone-compiler");
  if (argv[1] == kCompilerFlag) ServeCompiles(backends);
  // Candidates crash as a matter of course, and a core file can take minutes.
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // A driver's own children must not keep the socket open after this process has died.
  for (const int fd : {kWorkerSocketFd, kWorkerBlobsFd}) fcntl(fd, F_SETFD, FD_CLOEXEC);
  // A worker has one queue. With NVIDIA's default of eight, 15 contexts take 2.3 s to open, not
  // 0.9.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*overwrite=*/0);
  Worker().Serve(backends);
}

}  // namespace hone
