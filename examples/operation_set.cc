// Chooses among arbitrary callables by a typed key: here, ways to find the k largest values.

#include <algorithm>
#include <functional>
#include <iostream>
#include <vector>

#include "hone/keys/reduce_key.h"
#include "hone/runtime/operation_tuner.h"

using Key = hone::ReduceDimAutotuneKey;
using Values = std::vector<int>;

hone::AutotuneOperationSet<Key, Values> TopK(const Values& values, int k) {
  hone::AutotuneOperationSet<Key, Values> set(
      "top_k", {k, {"i32", "i32", "i32", true, std::ssize(values), 1}});
  set.Add("sort", [&values, k] {
    Values all = values;
    std::ranges::sort(all, std::greater());
    return Values(all.begin(), all.begin() + k);
  });
  set.Add("heap", [&values, k] {
    Values top(k);
    std::ranges::partial_sort_copy(values, top, std::greater());
    return top;
  });
  set.Add(
      "scan", [&values] { return Values{std::ranges::max(values)}; },
      [](const Key& key) { return key.accumulator_len == 1 ? 0 : -1; });
  return set;
}

int main() {
  Values values(100'000);
  for (int i = 0; i < std::ssize(values); ++i) values[i] = i * 7919 % 100'000;
  const auto tuner = hone::OperationTuner<Key>::Create({.name = "host"}).value();
  for (const int k : {1, 8, 8}) {
    hone::TuneCacheResult<Key, Values> result = tuner->TryCache(TopK(values, k));
    const Values top = result.hit() ? result.hit()->operation.Execute().value()
                                    : tuner->Execute(result.miss()->set).value();
    std::cout << "top " << k << " ends at " << top.back()
              << (result.hit() ? ": hit\n" : ": miss\n");
  }
}
