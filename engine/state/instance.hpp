#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/state/changes.hpp"

namespace sluice::engine {

/// The committed state of instances.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::unique_ptr<Token> token(Ref ref) = 0;
  using Tokens = std::vector<std::unique_ptr<Token>>;
  virtual Tokens children(Ref parent) = 0;
  virtual Tokens children_at(Ref parent, const std::string& activity) = 0;
  /// The first few that are not on standby.
  virtual Tokens some_active_children(Ref parent) = 0;
  virtual std::vector<Key> subscribers(Key root, Subscription::Type type, const std::string& name) = 0;
  virtual std::optional<Value> variable_row(Ref scope, const std::string& name) = 0;
  virtual Variables variable_rows(Ref scope) = 0;
};

/// A write to a variable, made on a detached copy, to be repeated on the real instance.
struct VariableWrite {
  Key scope = 0;
  bool local = false;
  std::string name;
  /// Nothing removes it.
  std::optional<Value> value;
  bool transient = false;
};

/// A root instance and all that it has called. Tokens are read when first needed, so a step costs what it touches.
/// A token's address stays valid until the step has committed, even if it is removed.
class Instance {
 public:
  /// `is_new` says that the source has nothing of it.
  Instance(Key root, Source& source, bool is_new = false) : root_(root), source_(&source), is_new_(is_new) {}

  Key root_key() const { return root_; }
  Id id(Key key) const { return Ref{root_, key}.id(); }

  /// Before the step has changed anything: a stored token that was read ahead, which spares `find` a query.
  void preload(std::unique_ptr<Token> token);
  Token* find(Key key);
  /// Null also if it no longer has this job.
  Token* find_with_job(Key key, Key job);
  /// For a token that must exist.
  Token& get(Key key);
  Token& root() { return root_token_ != nullptr ? *root_token_ : get(root_); }
  /// In order of key.
  std::vector<Token*> children(Token& parent);
  /// Those that stand at `node`, in order of key. In a wide scope it reads no others.
  std::vector<Token*> children_at(Token& parent, const definitions::Node& node);
  /// In a wide scope it reads few, unless few pass the test.
  bool any_active_child(Token& parent, const std::function<bool(const Token&)>& test);
  /// `top` and every token under it, parents first.
  std::vector<Token*> subtree(Token& top);

  Token& add(std::unique_ptr<Token> token);
  /// Must accompany every change to a token.
  void touch(Token& token);
  /// It must have no children.
  void remove(Token& token);
  /// It must have no children.
  void rekey(Token& token, Key key);

  void move(Token& token, Token& parent, Role role);

  void subscribe(Token& token, Subscription subscription);
  /// True if this step may have made the token the recipient of a message that is waiting.
  bool looks_for_mail(const Token& token);
  /// In this tree, oldest first.
  std::vector<Token*> subscribers(Subscription::Type type, const std::string& name);

  /// Valid until the step has committed. `may_be_stored` spares a look for what cannot be there.
  const Value* read_row(Key scope, const std::string& name, bool may_be_stored);
  /// Nothing removes the row. One with no `instance` is no variable, and history does not show it.
  void write_row(Key scope, Key instance, const std::string& name, std::optional<Value> value);
  /// As they stand in this step.
  Variables variable_rows(const Token& scope);

  /// By scope. They last until the step has committed.
  std::unordered_map<Key, Variables> transient;
  /// The tokens under which conditional events are to be tested.
  std::vector<Token*> changed_scopes;
  /// If set, receives every write to a variable.
  std::vector<VariableWrite>* journal = nullptr;

  Changes& changes() { return changes_; }
  bool has_changed() const { return !changes_.tokens.empty(); }
  /// Ends the step, and forgets what is large. False if the instance has ended.
  bool committed();

  /// A copy of a token and its ancestors up to its process instance, in which a handler can work outside any step.
  std::unique_ptr<Instance> detach(const Token& token);

 private:
  struct Subscribers {
    bool is_read = false;
    std::vector<Token*> tokens;
  };

  Token& keep(std::unique_ptr<Token> token);
  /// Makes these stored children known to `parent`, unless this step has taken them away.
  void adopt(Token& parent, Source::Tokens stored);
  void link(Token& token);
  void unlink(Token& token);

  Key root_;
  Source* source_;
  bool is_new_;
  Token* root_token_ = nullptr;
  std::unordered_map<Key, std::unique_ptr<Token>> tokens_;
  std::vector<std::unique_ptr<Token>> removed_;
  /// Keys that the source still has.
  std::unordered_set<Key> retired_;
  std::map<std::pair<Subscription::Type, std::string>, Subscribers> subscribers_;
  Changes changes_;
};

}  // namespace sluice::engine
