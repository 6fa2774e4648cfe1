// The words in those parts of the user's code whose names the checker does not resolve: assembly, and generics, which
// may never be specialized. Any symbol that has such a word for its name, in whatever scope, is taken to be used there,
// and perhaps assigned to. A wrong guess only costs a warning or a check of a count.
#pragma once

#include <string_view>
#include <unordered_set>

namespace poly8::sema {

class MentionedNames {
public:
    // The texts must outlive this object.
    void addName(std::string_view name) { words.insert(name); }
    void addAssembly(std::string_view text);

    // `%asminclude` names a file that is read only after checking, so nothing is known of what it mentions.
    void addUnreadAssembly() { includesAssembly = true; }

    bool contains(std::string_view name) const { return words.contains(name); }
    bool hasUnreadAssembly() const { return includesAssembly; }

private:
    std::unordered_set<std::string_view> words;
    bool includesAssembly = false;
};

}  // namespace poly8::sema
