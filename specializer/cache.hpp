// Makes each specialization and each struct instance once. The key is the declaration, the concrete types and the
// layout of each array parameter. A new entry is registered before its body is checked, which happens later from a
// queue: so recursion finds the entry, and a chain of generics needs no deep stack.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "specializer/signature.hpp"

namespace poly8::specializer {

// Past any of these limits there is one error, and nothing more is specialized.
constexpr size_t kDeepestGrowth = 64;  // steps of one chain that bring in a newer type
constexpr size_t kMostSpecializations = 10'000;
constexpr size_t kMostClonedNodes = 1'000'000;

// How often a chain of specializations or requirements has brought in a newer type. Only one that is built of others
// counts, since the declared ones cannot go on for ever.
struct Growth {
    uint32_t newestType = 0;
    size_t steps = 0;

    Growth after(const Bindings& types) const;
};

// Adds notes, the innermost first. A long chain is cut in the middle.
void addChain(Diagnostic& diagnostic, const std::vector<const Note*>& chain);

struct SubRequest {
    const Signature& signature;
    sema::Symbol* generic;  // the generic sub or the overload; null for an operator
    sema::Scope& parent;
    std::string name;  // `identity__ubyte`
    const Bindings& bindings;
    const sema::Expressions& arguments;  // which give the layouts; null or missing ones are not split
    Span call;
    std::string_view advice;  // for errors in the sub, if the receiver of its result chose a type
};

class Cache {
public:
    explicit Cache(CheckerServices& owner) : checker(owner) {}

    // Null, or the error type, after an error.
    sema::Sub* sub(const SubRequest& request);
    const Type* instance(sema::Symbol& genericStruct, const Bindings& bindings, Span use);

    void checkQueued();
    void explain(Diagnostic& diagnostic, const sema::Symbol* subject) const;

private:
    // Why an entry exists.
    struct Origin {
        const Origin* caller = nullptr;
        Note note;
        Growth growth;
    };

    using Key = std::pair<const ast::Statement*, std::vector<uint32_t>>;  // types by number, the arrays' last

    const Origin* originOf(const sema::Symbol* subject) const;
    std::optional<Origin> admit(std::string_view name, const Bindings& bindings, bool isCopy, Note note);
    std::string_view uniqueName(sema::Scope& parent, const std::string& wanted);

    CheckerServices& checker;
    std::map<Key, sema::Symbol*> entries;
    std::unordered_map<const sema::Symbol*, Origin> origins;
    std::set<std::pair<const sema::Scope*, std::string_view>> names;
    std::map<std::pair<const sema::Scope*, std::string>, size_t> suffixes;
    std::deque<sema::Sub*> queue;
    size_t clonedNodes = 0;
    bool hasGivenUp = false;
};

}  // namespace poly8::specializer
