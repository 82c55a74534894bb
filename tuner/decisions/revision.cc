#include "hone/tuner/decisions/revision.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/space.h"
#include "hone/tuner/decisions/default_config.h"
#include "hone/tuner/decisions/variant_of.h"
#include "hone/tuner/executable.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Earlier runners-up stay behind a search's own up to this many.
constexpr size_t kMostRunnersUpKept = 8;
constexpr size_t kMostKeysNamed = 12;

std::string KeysInWords(std::vector<std::string> keys) {
  if (keys.size() > kMostKeysNamed) {
    keys[kMostKeysNamed - 1] = absl::StrCat(keys.size() - kMostKeysNamed + 1, " more");
    keys.resize(kMostKeysNamed);
  }
  return keys.front().empty() ? "" : " for " + absl::StrJoin(keys, "; ");
}

class Reviser {
 public:
  Reviser(StoredDecisions& stored, const Bindings& shape, const TuneResult& result)
      : stored_(stored),
        problem_(stored.problem()),
        program_(stored.program()),
        shape_(shape),
        result_(result),
        exact_(ExactKey(shape)),
        bucket_(BucketKey(problem_, shape)) {}

  Revision Run(SearchScope scope) && {
    const std::vector<Bindings> incumbents = stored_.Incumbents(shape_);
    DropFailures();
    if (scope == SearchScope::kWholeSpace) {
      if (result_.stop_reason == StopReason::kDefaultInDoubt) DropDoubted();
      DropWhatLeftTheSpace();
      DescribeVariant();
      if (result_.best) StoreWinner(incumbents);
    }
    NoteRemovals();
    return std::move(revision_);
  }

 private:
  void Apply(DecisionEdit edit) {
    stored_.Apply(edit);
    revision_.edits.push_back(std::move(edit));
  }

  // Those of the problem's own variant, and those of its name whose criteria are not known.
  void ForEachOwn(const auto& visit) const {
    for (const std::string& variant : {stored_.variant(), std::string()}) {
      for (const ShapeKey& key : stored_.cache().Shapes(program_, variant)) {
        const std::optional<Decision> decision =
            stored_.cache().GetDecision(program_, key, variant);
        if (decision && IsOwn(*decision)) visit(key, *decision);
      }
    }
  }

  bool IsOwn(const Decision& decision) const {
    return decision.problem.empty() || decision.problem == problem_.name;
  }

  std::vector<DecisionEdit> Refutations(const std::string& variant,
                                        const Criteria& criteria) const {
    Failures failures(criteria);
    // A result has one trial of each configuration, so none that passed cancels a failure.
    for (const Trial& trial : result_.trials) {
      if (!trial.ok()) failures.Add(trial, stored_.criteria());
    }
    return Refute(stored_.cache(), program_, variant, shape_, failures);
  }

  void DropFailures() {
    for (const std::string& id : stored_.cache().VariantIds(program_)) {
      const Variant variant = stored_.cache().GetVariant(program_, id).value_or(Variant());
      for (DecisionEdit& edit : Refutations(id, variant.criteria)) {
        const std::optional<Decision> old = stored_.cache().GetDecision(program_, edit.key, id);
        if (!id.empty() || (old && IsOwn(*old))) Apply(std::move(edit));
      }
      if (variant.problem == problem_.name && result_.measured > 0 &&
          variant.criteria.reference != stored_.criteria().reference) {
        NoteOutdated(id);
      }
    }
  }

  // They stay, since they are right for whoever still has the earlier problem.
  void NoteOutdated(const std::string& variant) {
    std::map<std::string, std::vector<std::string>> keys_by_winner;
    for (const DecisionEdit& edit : Refutations(variant, stored_.criteria())) {
      if (!edit.removed_winner) continue;
      keys_by_winner[absl::StrCat(ToString(*edit.removed_winner), " no longer serves ",
                                  problem_.name, ", since ", edit.cause, ". It was the winner")]
          .push_back(edit.key.ToString());
    }
    for (const auto& [winner, keys] : keys_by_winner) {
      revision_.notes.push_back(absl::StrCat(
          winner, KeysInWords(keys), " under another tolerance or reference, and stays stored for ",
          "that alone. `bench cache prune variant=", variant, "` removes it."));
    }
  }

  void DropDoubted() {
    ForEachOwn([&](const ShapeKey& key, const Decision& decision) {
      if (!HasExactValuesOf(key, shape_, BucketedNames({bucket_}))) return;
      Apply({decision.variant, key, std::nullopt, decision.winner.config,
             "the default that it was compared with is in doubt"});
    });
  }

  // A choice is held to the shape at which it was timed, since a constraint may rule it out at
  // others of its bucket.
  void DropWhatLeftTheSpace() {
    const Variant now = VariantOf(problem_, shape_, stored_.device(), stored_.criteria());
    const std::optional<Variant> before = stored_.cache().GetVariant(program_, stored_.variant());
    if (before && before->rules == now.rules) return;
    const Bindings constants = Constants(shape_, FactsOf(stored_.device()));
    ForEachOwn([&](const ShapeKey& key, const Decision& decision) {
      const std::optional<Bindings> shape =
          decision.evidence ? decision.evidence->shape : ShapeOf(key.Fields(), shape_);
      const auto objection = [&](const Bindings& config) -> std::optional<std::string> {
        const bool is_in_space =
            shape ? stored_.Allows(*shape, config)
                  : CheckConfig(Unconditional(problem_, constants, config), constants, config).ok();
        if (is_in_space) return std::nullopt;
        return "it has left the space";
      };
      if (std::optional<DecisionEdit> edit = DropChoices(key, decision, objection)) {
        Apply(*std::move(edit));
      }
    });
  }

  // Also where nothing won, so that an export knows that the earlier kernel is out of date.
  void DescribeVariant() {
    const TunerCache& cache = stored_.cache();
    double newest_other = 0;
    for (const auto& [program, other] : cache.Variants()) {
      const bool is_own = program == program_ && other.criteria == stored_.criteria();
      if (is_own || other.problem != problem_.name) continue;
      newest_other = std::max(newest_other, other.current_since_unix_s);
    }
    Variant variant = VariantOf(problem_, shape_, stored_.device(), stored_.criteria());
    const std::optional<Variant> before = cache.GetVariant(program_, stored_.variant());
    if (before) variant.current_since_unix_s = before->current_since_unix_s;
    if (variant.current_since_unix_s <= newest_other) {
      constexpr double kTick = 1e-3;  // In case the clock was set back.
      variant.current_since_unix_s =
          std::max(absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()), newest_other + kTick);
    }
    if (variant == before) return;
    stored_.Apply(variant);
    revision_.variant = std::move(variant);
  }

  Decision DecisionOf(const Trial& best) const {
    const auto choice = [](const Trial& trial) {
      return Choice{trial.config, trial.time_ms, trial.specialization_ids};
    };
    // Where most candidates met an outage, the winner has beaten little.
    const bool had_outage =
        2 * std::ranges::count_if(result_.trials, &Trial::transient) >= std::ssize(result_.trials);
    Decision decision = {
        .problem = problem_.name,
        .winner = choice(best),
        .evidence = Evidence{.finished = !interrupted() && !had_outage,
                             .stop_reason = std::string(StopReasonName(result_.stop_reason)),
                             .trials = static_cast<int>(result_.trials.size()),
                             .reference = result_.reference,
                             .shape = shape_,
                             .verified_shapes = result_.verified_shapes},
        .variant = stored_.variant()};
    for (const Trial& trial : result_.runners_up) decision.runners_up.push_back(choice(trial));
    const DeviceInfo& device = stored_.device();
    const absl::StatusOr<Plan> plan =
        Lower(problem_, device.adapter.api, Constants(shape_, FactsOf(device)), best.config);
    if (plan.ok() && !plan->launches.empty()) decision.workgroup_size = plan->launches[0].local;
    return decision;
  }

  bool interrupted() const { return result_.stop_reason == StopReason::kInterrupted; }

  // Whether the result's winner is this configuration, or has been shown to be better.
  bool Overtakes(const Bindings& config) const {
    if (result_.best && config == result_.best->config) return true;
    for (int tie = 0; tie < result_.ties && tie < std::ssize(result_.runners_up); ++tie) {
      if (result_.runners_up[tie].config == config) return false;
    }
    if (std::ranges::count(result_.finalists, config) > 0) return true;
    // It timed out under a limit that the winner kept, or the objective rules it out.
    const auto trial = std::ranges::find(result_.trials, config, &Trial::config);
    return trial != result_.trials.end() && !trial->transient &&
           (!trial->ok() || !stored_.criteria().objective.empty());
  }

  bool LostItsWinner(const ShapeKey& key, const Decision& decision) const {
    return std::ranges::any_of(revision_.edits, [&](const DecisionEdit& edit) {
      return edit.removed_winner && edit.key == key && edit.variant == decision.variant;
    });
  }

  // The stored decision under this key, if it may give way only to what has beaten it.
  std::optional<Decision> Standing(const ShapeKey& key) const {
    std::optional<Decision> decision = stored_.Find(key);
    if (!decision) return std::nullopt;
    if (interrupted()) {
      // An interrupted search has had no finals, so it replaces only its own earlier self.
      const bool is_earlier_self =
          !stored_.IsFinished(*decision, key, shape_) &&
          (!decision->evidence ||
           decision->evidence->stop_reason == StopReasonName(StopReason::kInterrupted));
      return is_earlier_self ? std::nullopt : decision;
    }
    if (LostItsWinner(key, *decision) || !stored_.IsFinished(*decision, key, shape_)) return {};
    return decision;
  }

  void StoreWinner(const std::vector<Bindings>& incumbents) {
    const Decision decision = DecisionOf(*result_.best);
    const std::optional<Decision> of_bucket = Standing(bucket_);
    // A decision for the exact shape goes before the bucket's, so it must overtake whatever runs
    // here now.
    const bool is_contested = !incumbents.empty() && (Standing(exact_) || of_bucket);
    if (is_contested && (interrupted() || !Overtakes(incumbents.front()))) {
      revision_.stores_winner = incumbents.front() == decision.winner.config;
      if (!revision_.stores_winner) NoteKept(incumbents.front(), exact_);
      return;
    }
    Store(exact_, decision);
    revision_.stores_winner = true;
    if (bucket_ == exact_ || !result_.covers_bucket || interrupted()) return;
    if (of_bucket && !Overtakes(of_bucket->winner.config)) {
      return NoteKept(of_bucket->winner.config, bucket_);
    }
    const bool confirms_another_shape =
        of_bucket && of_bucket->variant == decision.variant && of_bucket->evidence &&
        of_bucket->evidence->shape != shape_ && of_bucket->winner.config == decision.winner.config;
    if (!confirms_another_shape) Store(bucket_, decision);
  }

  // A short search has few finalists, and must not cost the fallbacks that a longer one found.
  void Store(const ShapeKey& key, Decision decision) {
    const std::optional<Decision> old =
        stored_.cache().GetDecision(program_, key, decision.variant);
    if (old && old->evidence && old->evidence->finished && decision.evidence) {
      for (Choice& choice : old->Choices()) {
        if (decision.runners_up.size() >= kMostRunnersUpKept) break;
        if (std::ranges::count(decision.Choices(), choice.config, &Choice::config) > 0) continue;
        // Times at another shape do not compare.
        const bool compares =
            old->evidence->shape == shape_ && stored_.criteria().objective.empty();
        const auto slower = std::ranges::find_if(decision.runners_up, [&](const Choice& other) {
          return compares && other.time_ms > choice.time_ms;
        });
        decision.runners_up.insert(slower, std::move(choice));
      }
      if (old->winner.config == decision.winner.config) decision.evidence->finished = true;
    }
    if (decision != old) Apply({decision.variant, key, decision});
  }

  void NoteKept(const Bindings& winner, const ShapeKey& key) {
    std::string_view why = "this search did not beat it side by side";
    if (interrupted()) why = "this search was interrupted before it could beat it";
    if (!stored_.Allows(shape_, winner)) why = "the constraints keep it from a comparison here";
    revision_.notes.push_back(absl::StrCat("The stored winner", KeysInWords({key.ToString()}), ", ",
                                           ToString(winner), ", stays, since ", why, "."));
  }

  void NoteRemovals() {
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> keys;
    for (const DecisionEdit& edit : revision_.edits) {
      if (!edit.removed_winner) continue;
      keys[{ToString(*edit.removed_winner), edit.cause}].push_back(edit.key.ToString());
    }
    for (const auto& [removal, where] : keys) {
      revision_.notes.push_back(absl::StrCat(removal.first, " is no longer the stored winner",
                                             KeysInWords(where), ", since ", removal.second, "."));
    }
  }

  StoredDecisions& stored_;
  const Problem& problem_;
  const TunerProgramKey& program_;
  const Bindings& shape_;
  const TuneResult& result_;
  const ShapeKey exact_;
  const ShapeKey bucket_;
  Revision revision_;
};

// Whether it changed the file. Edits of decisions that lie in another are left out.
bool ApplyToFile(const Revision& revision, const TunerProgramKey& program,
                 std::optional<std::string_view> own_variant, TunerCache& file) {
  bool changed = false;
  for (const DecisionEdit& edit : revision.edits) {
    if (edit.variant != own_variant && !file.GetDecision(program, edit.key, edit.variant)) continue;
    edit.ApplyTo(file, program);
    changed = true;
  }
  return changed;
}

}  // namespace

Revision Revise(StoredDecisions& stored, const Bindings& shape, const TuneResult& result,
                SearchScope scope) {
  return Reviser(stored, shape, result).Run(scope);
}

absl::Status SaveRevision(const StoredDecisions& stored, const Revision& revision,
                          const Bindings& shape, const TuneResult& result, SearchScope scope) {
  // A repeated run has nothing to write.
  if (!revision.variant && revision.edits.empty()) return absl::OkStatus();
  const CacheFolder& folder = stored.folder();
  const AdapterKey& adapter = stored.device().adapter;
  const TunerProgramKey& program = stored.program();

  Revision latest;
  absl::Status loaded;
  HONE_RETURN_IF_ERROR(TunerCache::Update(folder.DecisionsPath(adapter), [&](TunerCache& file) {
    TunerCache layers = file;
    loaded = folder.AddLowerLayers(adapter, layers);
    if (!loaded.ok()) return;
    StoredDecisions now(stored.problem(), stored.device(), stored.criteria(), folder);
    now.Add(std::move(layers));
    latest = Revise(now, shape, result, scope);
    file.set_adapter(adapter);
    ApplyToFile(latest, program, stored.variant(), file);
    // It may have been described in a shipped file only.
    if (const std::optional<Variant> variant = now.cache().GetVariant(program, stored.variant())) {
      file.SetVariant(program, *variant);
    }
  }));
  HONE_RETURN_IF_ERROR(loaded);

  if (adapter == adapter.WithoutSize()) return absl::OkStatus();
  const std::filesystem::path all_sizes = folder.DecisionsPath(adapter.WithoutSize());
  HONE_ASSIGN_OR_RETURN(TunerCache copy, TunerCache::Load(all_sizes));
  if (!ApplyToFile(latest, program, std::nullopt, copy)) return absl::OkStatus();
  return TunerCache::Update(
      all_sizes, [&](TunerCache& file) { ApplyToFile(latest, program, std::nullopt, file); });
}

}  // namespace hone
