#include "hone/keys/adapter_key.h"

#include "hone/keys/key_text.h"

namespace hone {

std::string AdapterKey::ToString() const {
  return JoinKeyFields(
      {{"api", std::string(ApiName(api))}, {"vendor", vendor}, {"name", name}, {"driver", driver}});
}

absl::StatusOr<AdapterKey> AdapterKey::Parse(std::string_view text) {
  if (auto fields = SplitKeyFields(text); fields.ok() && fields->size() == 4) {
    const auto value = [&](int index) { return (*fields)[index].value; };
    const AdapterKey key{ApiNamed(value(0)).value_or(Api::kOpenCl), value(1), value(2), value(3)};
    if (key.ToString() == JoinKeyFields(*fields)) return key;
  }
  return NotAKey(text, R"(api=vulkan vendor=NVIDIA name="NVIDIA H100" driver=580.95)");
}

}  // namespace hone
