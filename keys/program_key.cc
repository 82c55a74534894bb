#include "hone/keys/program_key.h"

#include "hone/keys/fingerprint.h"

namespace hone {
namespace {

std::string FingerprintOfList(const std::vector<std::string>& items) {
  Fingerprinter fingerprinter;
  for (const std::string& item : items) fingerprinter.Add(item);
  return fingerprinter.Finish();
}

}  // namespace

TunerProgramKey TunerProgramKey::FromParts(const ProgramParts& parts) {
  return TunerProgramKey(Fingerprinter()
                             .Add(parts.source)
                             .Add(parts.entry)
                             .Add(FingerprintOfList(parts.options))
                             .Add(parts.geometry)
                             .Add(FingerprintOfList(parts.argument_types))
                             .Finish());
}

}  // namespace hone
