// Storage for nodes that live as long as one compilation and point freely at each other.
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
    ~Arena() {
        for (const Owned& owned : destructible) owned.destroy(owned.object);
    }

    template <typename T, typename... Arguments>
    T* make(Arguments&&... arguments) {
        T* object = new (memory.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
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
