#include "hone/keys/adapter_key.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/keys/key_text.h"

namespace hone {

std::string AdapterKey::ToString() const {
  std::vector<KeyField> fields = {
      {"api", std::string(ApiName(api))}, {"vendor", vendor}, {"name", name}, {"driver", driver}};
  if (!model.empty()) fields.push_back({"model", model});
  if (compute_units != 0) fields.push_back({"compute_units", absl::StrCat(compute_units)});
  if (memory_gib != 0) fields.push_back({"memory_gib", absl::StrCat(memory_gib)});
  return JoinKeyFields(fields);
}

absl::StatusOr<AdapterKey> AdapterKey::Parse(std::string_view text) {
  if (auto fields = SplitKeyFields(text); fields.ok() && fields->size() >= 4) {
    const auto value = [&](int index) { return (*fields)[index].value; };
    AdapterKey key{ApiNamed(value(0)).value_or(Api::kOpenCl), value(1), value(2), value(3)};
    for (const KeyField& field : *fields) {
      uint64_t number = 0;
      if (field.name == "model") key.model = field.value;
      if (!absl::SimpleAtoi(field.value, &number)) continue;
      if (field.name == "compute_units") key.compute_units = number;
      if (field.name == "memory_gib") key.memory_gib = number;
    }
    if (key.ToString() == JoinKeyFields(*fields)) return key;
  }
  return NotAKey(text, R"(api=vulkan vendor=NVIDIA name="NVIDIA H100" driver=580.95)");
}

}  // namespace hone
