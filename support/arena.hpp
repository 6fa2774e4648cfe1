// A bump allocator for the nodes of the syntax tree and of the checked tree.
//
// Those nodes point at each other freely, cycles included, and all of them live until the compilation ends. So no node
// has an owner: the arena hands out plain pointers, and frees everything at once when it is destroyed.
#pragma once

#include <memory_resource>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace poly8 {

class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    // Objects are destroyed in the order of their creation, so a destructor must not follow pointers to other nodes.
    ~Arena() {
        for (const Owned& owned : destructible) owned.destroy(owned.object);
    }

    template <typename T, typename... Arguments>
    T* make(Arguments&&... arguments) {
        T* object = new (memory.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);

        // A node that holds a vector or a string has heap memory of its own, which only its destructor frees.
        if constexpr (!std::is_trivially_destructible_v<T>)
            destructible.push_back({object, [](void* owned) { static_cast<T*>(owned)->~T(); }});
        return object;
    }

private:
    struct Owned {
        void* object;
        void (*destroy)(void*);
    };

    std::pmr::monotonic_buffer_resource memory;
    std::vector<Owned> destructible;
};

}  // namespace poly8
