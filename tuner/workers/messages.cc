#include "hone/tuner/workers/messages.h"

#include <utility>

#include "hone/tuner/workers/archive.h"
#include "hone/tuner/workers/cluster_messages.h"

namespace hone {

HONE_ARCHIVE_FIELDS(SpecializationIds, source, ids)
HONE_ARCHIVE_FIELDS(AdapterKey, api, vendor, name, driver, model, compute_units, memory_gib)
HONE_ARCHIVE_FIELDS(DeviceInfo, adapter, index, kind, limits, memory, cache, tick)
HONE_ARCHIVE_FIELDS(Parameter, name, values)
HONE_ARCHIVE_FIELDS(SearchSpace, parameters, constraints)
HONE_ARCHIVE_FIELDS(Field, name, type, count, offset)
HONE_ARCHIVE_FIELDS(RecordType, fields, size)
HONE_ARCHIVE_FIELDS(ImageSpec, type, extent)
HONE_ARCHIVE_FIELDS(Argument, name, type, access, length, value, data, random, expected, tolerance,
                    origin, seed, random_range, lanes, count, order, kernel_type, kernel_length,
                    reinterpret, binding, record, image, sampler)
HONE_ARCHIVE_FIELDS(Source, name, code, options)
HONE_ARCHIVE_FIELDS(LaunchSpec, sources, entry, local, groups, when, subgroup_size, defines,
                    arguments, origin, timed)
HONE_ARCHIVE_FIELDS(Problem, name, shape, exact, space, defaults, defaults_origin, arguments,
                    launches, reference, warm_cache, changes_result)
HONE_ARCHIVE_FIELDS(Workload, shape, inputs, expected, reference_config, must_discriminate, pattern)
HONE_ARCHIVE_FIELDS(Request, kind, configs, workload, time_to_beat, may_lose, leads,
                    compare_seconds, repeat_for, id)
HONE_ARCHIVE_FIELDS(Trial, config, status, time, margin, samples, reason, transient, timeout,
                    reference, compile, measure, elapsed, measurements, failed_shape,
                    specialization_ids)
HONE_ARCHIVE_FIELDS(Outcome, trials, device_is_unusable, conditions)

namespace message {

HONE_ARCHIVE_FIELDS(Open, selector, apis, seat)
HONE_ARCHIVE_FIELDS(Setup, problem, options, threads)
HONE_ARCHIVE_FIELDS(Job, id, workload_id, request)
HONE_ARCHIVE_FIELDS(Found, device, devices_selected)
HONE_ARCHIVE_FIELDS(Unusable, why)
HONE_ARCHIVE_FIELDS(WantsTurn, job, exclusive, code)
HONE_ARCHIVE_FIELDS(Finished, job, status, outcome)
HONE_ARCHIVE_FIELDS(Enlist, round, open)
HONE_ARCHIVE_FIELDS(Equip, adapter, problem, options, compilers, testbed_bytes, trials)
HONE_ARCHIVE_FIELDS(Simulate, round, by_config)
HONE_ARCHIVE_FIELDS(Report, round, capacity, job, status, trials, device, crowded)

namespace {

template <typename Message>
std::string Write(Message& message) {
  Archive archive;
  archive(message);
  return std::move(archive.output());
}

template <typename Message>
bool Read(std::string_view bytes, Message& message) {
  Archive archive(bytes);
  archive(message);
  return archive.ReadWhole();
}

}  // namespace

std::string Encode(ToWorker message) { return Write(message); }
std::string Encode(FromWorker message) { return Write(message); }
bool Decode(std::string_view bytes, ToWorker& message) { return Read(bytes, message); }
bool Decode(std::string_view bytes, FromWorker& message) { return Read(bytes, message); }

std::string EncodeOrder(ToServer message) { return Write(message); }
std::string Encode(Report message) { return Write(message); }
bool Decode(std::string_view bytes, ToServer& message) { return Read(bytes, message); }
bool Decode(std::string_view bytes, Report& message) { return Read(bytes, message); }

}  // namespace message
}  // namespace hone
