#ifndef HONE_TUNER_DIAGNOSIS_MACRO_USE_H_
#define HONE_TUNER_DIAGNOSIS_MACRO_USE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace hone {

// What OpenCL C, GLSL or HLSL does with the macros that it is compiled with. It reads the text
// without preprocessing it, and answers kMayBeRead wherever that leaves a doubt.
class MacroUse {
 public:
  enum class Kind : uint8_t {
    kMayBeRead,
    kNeverRead,
    kOnlyTested,  // By #ifdef or the like, which does not see its value.
    kOverridden,  // The source defines it anew, or undefines it, before anything reads it.
  };

  // `given` are the names of the macros. `other_text` has the compiler's options and the macros'
  // values, which can name macros too.
  MacroUse(std::string_view code, std::span<const std::string> given, std::string_view other_text);

  Kind Of(const std::string& macro) const;
  // The source's own value of an overridden macro. Empty if it only undefines it.
  std::string OverridingValue(const std::string& macro) const;

  bool Mentions(const std::string& identifier) const { return read_.contains(identifier); }

 private:
  void NoteRead(std::string_view text);
  bool CouldBePasted(std::string_view macro) const;

  absl::flat_hash_set<std::string> identifiers_;  // All.
  absl::flat_hash_set<std::string> read_;         // While they still have the given value.
  absl::flat_hash_set<std::string> tested_;
  absl::flat_hash_map<std::string, std::string> overridden_;
  bool pastes_ = false;
  bool has_hidden_text_ = false;
};

}  // namespace hone

#endif  // HONE_TUNER_DIAGNOSIS_MACRO_USE_H_
