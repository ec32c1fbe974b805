#pragma once

#include <map>
#include <sluice/error.hpp>
#include <string>
#include <utility>
#include <vector>

#include "definitions/expression/expression.hpp"

namespace sluice::definitions {

struct ScopeData {
  std::map<Reach, Variables> variables;
  Variables properties;
  ScopeData* parent = nullptr;
  ScopeData* task = nullptr;
};

/// Keeps a separate set of variables for each reach, so a test sees which one was asked for.
class MemoryContext : public Context {
 public:
  explicit MemoryContext(ScopeData& data) : data_(data) {}

  std::optional<Value> find(std::string_view name, Reach reach) override { return entry(data_.variables[reach], name); }
  Variables all(Reach reach) override { return data_.variables[reach]; }
  void set(const std::string& name, Value value, Reach reach) override {
    if (name.empty()) throw InvalidArgument("a variable needs a name");
    data_.variables[reach][name] = std::move(value);
  }
  void remove(std::string_view name, Reach reach) override { data_.variables[reach].erase(std::string(name)); }
  std::optional<Value> property(std::string_view name) override { return entry(data_.properties, name); }
  bool set_property(std::string_view name, const Value& value) override {
    if (name == "assignee") data_.properties["assignee"] = value;
    return name == "assignee";
  }
  std::unique_ptr<Context> parent() override { return open(data_.parent); }
  std::unique_ptr<Context> task() override { return open(data_.task); }
  std::unique_ptr<Context> find_task(std::string_view id) override { return open(id == "t1" ? data_.task : nullptr); }
  Value user() override { return "ada"; }
  Value call(const std::string& bean, const std::string& method, std::vector<Value> arguments) override {
    if (bean == "absent") throw MissingHandler("no handler", bean);
    std::string echo = bean + "." + method;
    for (const Value& argument : arguments) echo += " " + argument.to_string();
    return echo;
  }

 private:
  static std::optional<Value> entry(const Variables& from, std::string_view name) {
    const auto found = from.find(name);
    return found == from.end() ? std::nullopt : std::optional(found->second);
  }
  static std::unique_ptr<Context> open(ScopeData* data) {
    return data != nullptr ? std::make_unique<MemoryContext>(*data) : nullptr;
  }

  ScopeData& data_;
};

}  // namespace sluice::definitions
