#include "hone/tuner/cluster/cluster_messages.h"

#include <utility>

#include "hone/tuner/workers/archive.h"

namespace hone::message {

HONE_ARCHIVE_FIELDS(FindDevice, round, query)
HONE_ARCHIVE_FIELDS(StartWorkers, adapter, setup, demand)
HONE_ARCHIVE_FIELDS(Report, round, capacity, job, status, trials, device, may_share_device)

std::string EncodeOrder(ToServer message) { return Serialize(std::move(message)); }
std::string Encode(Report message) { return Serialize(std::move(message)); }
bool Decode(std::string_view bytes, ToServer& message) { return Deserialize(bytes, message); }
bool Decode(std::string_view bytes, Report& message) { return Deserialize(bytes, message); }

}  // namespace hone::message
