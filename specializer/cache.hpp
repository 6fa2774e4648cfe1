// Makes each specialization of a generic sub, and each instance of a generic struct, once: all calls of `larger` with
// T = word get the one sub `larger__word`. A case gets its sub here too, whether or not it is generic.
//
// A new entry is registered at once, but its body is checked later, from a queue. So a recursive call finds the entry
// that it is part of, and a long chain of generics needs no deep stack.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "specializer/chains.hpp"
#include "specializer/signature.hpp"

namespace poly8::specializer {

struct SubRequest {
    const Signature* signature = nullptr;  // of the generic sub or the case
    sema::Symbol* generic = nullptr;       // the generic sub or the overload; null for an operator or `literal`
    sema::Scope* parent = nullptr;         // where the declaration stands
    std::string name;                      // `identity__ubyte`; the cache adds the subs, and makes it unique
    Bindings bindings;                     // of all the signature's variables
    std::vector<sema::SubArgument> subs;   // for each sub parameter: a Sub, and the parameter's shape
    sema::Expressions arguments;           // which say whether each array is split; a null or missing one is not
    bool takesValues = false;              // its `const ref` parameters are to be plain ones
    Span call;
    std::string advice;  // added to the note about the call, for errors in the sub
};

class Cache {
public:
    explicit Cache(CheckerServices& owner) : checker(owner) {}

    // Null, or the error type, after an error. Past a limit of chains.hpp there is one error, and no more is made.
    sema::Sub* sub(const SubRequest& request);
    const Type* instance(sema::Symbol& genericStruct, const Bindings& bindings, Span use);

    // See Generics.
    const sema::SubArgument& boundSub(uint32_t number) const { return boundSubs[number - 1]; }
    sema::Sub* copyForLayouts(sema::Sub& made, const sema::Expressions& arguments, Span call);

    // Checks the bodies of the new subs, and of those that they ask for.
    void checkQueued();

    // If `subject` lies in an entry, adds a note for each use that led to it.
    void explain(Diagnostic& diagnostic, const sema::Symbol* subject) const;

private:
    // Types are interned, so their numbers identify them.
    struct Key {
        const ast::Statement* declaration;
        uint32_t owner;                 // the number of a sub's parent, or of the generic struct
        std::vector<int64_t> bindings;  // for each variable its type or its value, and then each sub
        std::vector<uint32_t> arrays;   // by parameter: the type of an array, split or not, or else 0
        bool takesValues = false;

        auto operator<=>(const Key&) const = default;
    };

    // The first use of an entry. Each is a link in a chain that leads back to the program's own code.
    struct Origin {
        const Origin* caller = nullptr;  // of the entry in which the use stands, if any
        Note note;                       // "in 'half' with T = float, called here"
        Growth growth;
    };

    // A case such as `case show(ubyte value)` has only the form in which it is written, so the size of the source
    // bounds all such entries, and kMostClonedNodes does not refuse one.
    enum class Form : uint8_t { AsWritten, Copy };

    sema::Sub* makeSub(const SubRequest& request, const std::vector<const Type*>& arrays, Key key);
    std::optional<Origin> checkLimits(std::string_view name, const Bindings& bindings, Form form, Note use);
    sema::Symbol* firstTwinOf(sema::Symbol& symbol);
    const Origin* originOf(const sema::Symbol* subject) const;
    std::string_view uniqueName(sema::Scope& parent, const std::string& wanted);

    CheckerServices& checker;
    std::map<Key, sema::Symbol*> entries;
    std::unordered_map<const sema::Symbol*, Origin> origins;
    std::unordered_map<const sema::Sub*, SubRequest> requests;  // of the subs that have array parameters
    std::vector<sema::SubArgument> boundSubs;
    std::map<std::vector<int64_t>, sema::Symbol*> firstTwins;
    std::deque<sema::Sub*> unchecked;

    // The names given out in each scope, and for a name that was wanted more than once, the last suffix that was tried.
    std::set<std::pair<const sema::Scope*, std::string_view>> names;
    std::map<std::pair<const sema::Scope*, std::string>, size_t> lastSuffixes;

    size_t clonedNodes = 0;
    bool hasGivenUp = false;  // a limit was reached
};

}  // namespace poly8::specializer
