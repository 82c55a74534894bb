#include "hone/tuner/workers/messages.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/cache/trial_fields.h"
#include "hone/keys/fingerprint.h"
#include "hone/tuner/workers/archive.h"

namespace hone {

HONE_ARCHIVE_FIELDS(SpecializationIds, source, ids)
HONE_SHARED_ARCHIVE_FIELDS(AdapterKey, api, vendor, name, driver, model, compute_units, memory_gib)
HONE_SHARED_ARCHIVE_FIELDS(DeviceInfo, adapter, index, kind, limits, memory, cache, tick,
                           hardware_id, architecture, compiler_path)
HONE_ARCHIVE_FIELDS(Parameter, name, values)
HONE_ARCHIVE_FIELDS(SearchSpace, parameters, constraints)
HONE_ARCHIVE_FIELDS(Field, name, type, count, offset)
HONE_ARCHIVE_FIELDS(RecordType, fields, size)
HONE_ARCHIVE_FIELDS(TensorMap, size, strides, box, swizzle_bytes)
HONE_ARCHIVE_FIELDS(DeclaredArgument, name, kind, type, record, reinterpret, binding, image,
                    sampler, is_written, tensor_map)
HONE_ARCHIVE_FIELDS(Definition, name, value, used_elsewhere)
HONE_ARCHIVE_FIELDS(KernelSource, name, code, entry, definitions, options, local, subgroup_size,
                    arguments, cluster, cooperative)
HONE_ARCHIVE_FIELDS(ImageSpec, type, extent)
HONE_ARCHIVE_FIELDS(Argument, name, type, access, length, value, data, random, expected, tolerance,
                    origin, seed, random_range, lanes, count, order, kernel_type, kernel_length,
                    reinterpret, binding, record, image, sampler)
HONE_ARCHIVE_FIELDS(Source, name, code, options)
HONE_ARCHIVE_FIELDS(TensorMapSpec, buffer, size, strides, box, swizzle_bytes)
HONE_ARCHIVE_FIELDS(LaunchSpec, sources, entry, local, groups, when, subgroup_size, defines,
                    arguments, origin, timed, cluster, cooperative, tensor_maps)
HONE_ARCHIVE_FIELDS(Problem, name, shape, exact, space, defaults, defaults_origin, arguments,
                    launches, reference, warm_cache, changes_result)
HONE_ARCHIVE_FIELDS(Workload, shape, inputs, expected, reference_config, must_discriminate, pattern,
                    is_shared)
HONE_ARCHIVE_FIELDS(Request, kind, configs, workload, time_to_beat, may_lose, leads,
                    compare_seconds, repeat_for, staggers, id)
void Fields(Archive& archive, Trial& whole) {
  ForEachField(whole, [&](const TrialField& field, auto& value) {
    archive.NoteNames(field.name);
    archive(value);
  });
}
HONE_ARCHIVE_FIELDS(Outcome, trials, device_is_unusable, conditions)
HONE_SHARED_ARCHIVE_FIELDS(DeviceQuery, selector, apis, position, same_as)
HONE_SHARED_ARCHIVE_FIELDS(WorkerSetup, problem, profiler, size)

namespace message {

HONE_SHARED_ARCHIVE_FIELDS(Job, id, workload_id, request)
HONE_ARCHIVE_FIELDS(Compile, device, source)
HONE_ARCHIVE_FIELDS(Compiled, status, binary)
HONE_ARCHIVE_FIELDS(Found, device, devices_selected)
HONE_ARCHIVE_FIELDS(Unusable, why)
HONE_ARCHIVE_FIELDS(WantsTurn, job, exclusive, code)
HONE_ARCHIVE_FIELDS(Finished, job, status, outcome)

const std::string& Handshake() {
  // Raise it when a message changes its meaning. A change of fields shows in the layout by itself.
  constexpr int kProtocolVersion = 2;
  static const auto* const text =
      new std::string(absl::StrCat("hone worker protocol ", kProtocolVersion, ", layout ",
                                   Fingerprinter()
                                       .Add(Archive::LayoutOf<ToWorker>())
                                       .Add(Archive::LayoutOf<FromWorker>())
                                       .Finish()));
  return *text;
}

std::string Encode(Compile message) { return Serialize(std::move(message)); }
std::string Encode(Compiled message) { return Serialize(std::move(message)); }
std::string Encode(ToWorker message) { return Serialize(std::move(message)); }
std::string Encode(FromWorker message) { return Serialize(std::move(message)); }
bool Decode(std::string_view bytes, Compile& message) { return Deserialize(bytes, message); }
bool Decode(std::string_view bytes, Compiled& message) { return Deserialize(bytes, message); }
bool Decode(std::string_view bytes, ToWorker& message) { return Deserialize(bytes, message); }
bool Decode(std::string_view bytes, FromWorker& message) { return Deserialize(bytes, message); }

}  // namespace message
}  // namespace hone
