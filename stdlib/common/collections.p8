; A stack, a ring buffer, an object pool and a hash map, for any types. There is no heap. Those of the block `collections`
; hold their own storage, for up to 255 values, and start empty. In the other blocks `init` takes the storage, which
; is an array (@nosplit if it holds words, pointers or structs) or a `memory()` block, and the number of values that it
; holds. Where the compiler sees that storage, it refuses a larger constant, and cuts a run-time number down to what fits.
; Those structs' `count` and `capacity` may be read. An operation that cannot be done says so and changes nothing.
%option ignore_unused
%import algo

collections {
    ; Up to N values, last in, first out. `items[0]` is the oldest.
    struct Stack generic(T, ubyte N) {
        ubyte count
        T[N] items
    }

    ; Adds a value. False if the stack is full.
    sub push(ref Stack<T, N> self, T value) -> bool generic(T, ubyte N) {
        if self.count == N
            return false
        self.items[self.count] = value
        self.count++
        return true
    }

    ; The newest value and true, or zero and false if the stack is empty.
    sub top(const ref Stack<T, N> self) -> T, bool generic(T, ubyte N) {
        T zero
        if self.count == 0
            return zero, false
        return self.items[self.count - 1], true
    }

    ; Like `top`, and removes the value.
    sub pop(ref Stack<T, N> self) -> T, bool generic(T, ubyte N) {
        T zero
        if self.count == 0
            return zero, false
        self.count--
        return self.items[self.count], true
    }

    ; Up to N values, first in, first out. An interrupt handler may be at one end: either it alone puts, or it alone
    ; gets and clears.
    struct Ring generic(T, ubyte N) {
        ; Each end changes one byte of its own. One slot stays vacant, so that the two differ when the ring is full.
        ubyte oldest
        ubyte vacant
        T[N + $0001] items
    }

    ; Adds a value. False if the ring is full.
    sub put(ref Ring<T, N> self, T value) -> bool generic(T, ubyte N) {
        ubyte next = after(self.vacant, N)
        if next == self.oldest
            return false
        self.items[self.vacant] = value
        self.vacant = next
        return true
    }

    ; The oldest value and true, or zero and false if the ring is empty.
    sub front(const ref Ring<T, N> self) -> T, bool generic(T, ubyte N) {
        T zero
        if self.oldest == self.vacant
            return zero, false
        return self.items[self.oldest], true
    }

    ; Like `front`, and removes the value.
    sub get(ref Ring<T, N> self) -> T, bool generic(T, ubyte N) {
        var value, found = front(self)
        if found
            self.oldest = after(self.oldest, N)
        return value, found
    }

    private inline sub after(ubyte slot, ubyte last) -> ubyte {
        return if slot == last then 0 else slot + 1
    }

    ; N objects, which are handed out by their index in `items` and taken back, each in constant time. `used[i]` says
    ; whether `items[i]` is out.
    struct Pool generic(T, ubyte N) {
        ubyte count
        ubyte reached       ; no object from here on has been out yet
        bool[N] used
        ubyte[N] spare      ; from `count` up to `reached`, the indexes that have come back, the latest first
        T[N] items
    }

    ; The index of a free object, which still holds whatever it held, and true; or N and false if there is none.
    sub take(ref Pool<T, N> self) -> ubyte, bool generic(T, ubyte N) {
        ubyte index = self.count
        if index == N
            return N, false
        if index == self.reached
            self.reached++
        else
            index = self.spare[index]
        self.used[index] = true
        self.count++
        return index, true
    }

    ; Gives an object back. False if it is free already, or the pool has no such index.
    sub release(ref Pool<T, N> self, ubyte index) -> bool generic(T, ubyte N) {
        if index >= N or not self.used[index]
            return false
        self.used[index] = false
        self.count--
        self.spare[self.count] = index
        return true
    }

    ; How many values a Stack or a Ring holds, or how many of a Pool's objects are out.
    overload count(const ref C self) -> ubyte generic(C)

    case count(const ref Stack<T, N> self) -> ubyte generic(T, ubyte N) { return self.count }
    case count(const ref Pool<T, N> self) -> ubyte generic(T, ubyte N) { return self.count }

    case count(const ref Ring<T, N> self) -> ubyte generic(T, ubyte N) {
        ubyte oldest = self.oldest
        ubyte vacant = self.vacant
        return if vacant < oldest then N - (oldest - vacant - 1) else vacant - oldest
    }

    ; Removes every value from a Stack or a Ring, or frees every object of a Pool.
    overload clear(ref C self) generic(C)

    case clear(ref Stack<T, N> self) generic(T, ubyte N) { self.count = 0 }
    case clear(ref Ring<T, N> self) generic(T, ubyte N) { self.oldest = self.vacant }

    case clear(ref Pool<T, N> self) generic(T, ubyte N) {
        for ref used in self.used
            used = false
        self.count = 0
        self.reached = 0
    }
}

lifo {
    ; Last in, first out.
    struct Stack generic(T) {
        ^^T items @capacity(capacity) @holds(count)
        uword count
        uword capacity
    }

    ; Makes an empty stack.
    sub init(^^Stack<T> self, ^^T items @capacity(capacity), uword capacity) generic(T) {
        self.items = items
        self.capacity = capacity
        self.count = 0
    }

    ; Adds a value. False if the stack is full.
    sub push(^^Stack<T> self, T value) -> bool generic(T) {
        if self.count == self.capacity
            return false
        self.items[self.count] = value
        self.count++
        return true
    }

    ; The newest value and true, or zero and false if the stack is empty.
    sub peek(^^Stack<T> self) -> T, bool generic(T) {
        T zero
        if self.count == 0
            return zero, false
        return self.items[self.count - 1], true
    }

    ; Like `peek`, and removes the value.
    sub pop(^^Stack<T> self) -> T, bool generic(T) {
        T zero
        if self.count == 0
            return zero, false
        self.count--
        return self.items[self.count], true
    }

    ; Removes every value.
    sub clear(^^Stack<T> self) generic(T) {
        self.count = 0
    }
}

ring {
    ; First in, first out. An interrupt handler may be at one end: either it alone puts, or it alone takes and clears.
    ; In a program that does this, a ring holds at most 32768 values.
    struct Ring generic(T) {
        ^^T items @capacity(capacity)
        uword count
        uword capacity
        uword oldest
        uword vacant
    }

    ; With a handler at one end, neither end can rely on `count`, which both change. `oldest` and `vacant` then hold
    ; codes, in which only one byte changes at each step, so the other end can read them at any moment: the low byte
    ; runs up and down in turn, and every second lap, which has bit 15 set, runs backwards.
    private bool @contended shared
    private const uword LAP = $8000

    private sub index_of(uword code, uword capacity) -> uword {
        uword index = code & ~LAP
        if msb(index) & 1 != 0
            index ^= $ff
        return if code < LAP then index else capacity - 1 - index
    }

    private sub code_after(uword code, uword capacity) -> uword {
        uword index = index_of(code, capacity) + 1
        if index == capacity
            return code ^ LAP
        if code >= LAP
            index = capacity - 1 - index
        if msb(index) & 1 != 0
            index ^= $ff
        return code & LAP | index
    }

    private sub held(^^Ring<T> self) -> uword generic(T) {
        if not shared
            return self.count
        uword oldest, vacant
        do {
            oldest = self.oldest
            vacant = self.vacant
        } until oldest == self.oldest and vacant == self.vacant
        uword count = index_of(vacant, self.capacity) - index_of(oldest, self.capacity)
        return if (oldest ^ vacant) < LAP then count else count + self.capacity
    }

    ; If the handler comes in between, the count that was about to be stored is out of date.
    private sub recount(^^Ring<T> self) generic(T) {
        uword count
        do {
            count = held(self)
            self.count = count
        } until count == held(self)
    }

    ; Makes an empty ring buffer.
    sub init(^^Ring<T> self, ^^T items @capacity(capacity), uword capacity) generic(T) {
        self.items = items
        self.capacity = if shared then min(capacity, LAP) else capacity
        empty(self)
    }

    ; Adds a value. False if the ring is full.
    sub put(^^Ring<T> self, T value) -> bool generic(T) {
        if held(self) == self.capacity
            return false
        if shared {
            self.items[index_of(self.vacant, self.capacity)] = value
            self.vacant = code_after(self.vacant, self.capacity)
            recount(self)
            return true
        }
        self.items[self.vacant] = value
        self.count++
        self.vacant++
        if self.vacant == self.capacity
            self.vacant = 0
        return true
    }

    ; The oldest value and true, or zero and false if the ring is empty.
    sub peek(^^Ring<T> self) -> T, bool generic(T) {
        T zero
        if held(self) == 0
            return zero, false
        return self.items[if shared then index_of(self.oldest, self.capacity) else self.oldest], true
    }

    ; Like `peek`, and removes the value.
    sub get(^^Ring<T> self) -> T, bool generic(T) {
        T value
        if held(self) == 0
            return value, false
        if shared {
            value = self.items[index_of(self.oldest, self.capacity)]
            self.oldest = code_after(self.oldest, self.capacity)
            recount(self)
            return value, true
        }
        value = self.items[self.oldest]
        self.count--
        self.oldest++
        if self.oldest == self.capacity
            self.oldest = 0
        return value, true
    }

    ; Removes every value.
    sub clear(^^Ring<T> self) generic(T) {
        if shared {
            repeat held(self)
                void get(self)
        } else {
            empty(self)
        }
    }

    private sub empty(^^Ring<T> self) generic(T) {
        self.count = 0
        self.oldest = 0
        self.vacant = 0
    }
}

pool {
    ; Hands out objects, usually structs, and takes them back, each in constant time. `count` is how many are out.
    struct Pool generic(T) {
        ^^T objects @capacity(capacity)
        ^^uword links @capacity(capacity)
        uword count
        uword capacity
        uword first_free
    }

    ; A free object's link is the index of the next free one, or `capacity`. An object that is out links to itself.

    ; Makes a pool whose objects are all free. `links` needs room for `capacity` uwords.
    sub init(^^Pool<T> self, ^^T objects @capacity(capacity), ^^uword links @capacity(capacity),
             uword capacity) generic(T) {
        self.objects = objects
        self.links = links
        self.capacity = capacity
        clear(self)
    }

    ; A free object, still holding whatever it held; or 0 if there is none.
    sub take(^^Pool<T> self) -> ^^T generic(T) {
        uword index = self.first_free
        if index == self.capacity
            return 0
        self.first_free = self.links[index]
        self.links[index] = index
        self.count++
        return self.objects + index
    }

    ; Gives an object back. False if it is free already, or is not one of this pool's.
    sub release(^^Pool<T> self, ^^T object) -> bool generic(T) {
        if object < self.objects
            return false
        uword index = ((object as pointer) - (self.objects as pointer)) / sizeof(T) as uword
        if index >= self.capacity or self.objects + index != object or self.links[index] != index
            return false
        self.links[index] = self.first_free
        self.first_free = index
        self.count--
        return true
    }

    ; Frees every object.
    sub clear(^^Pool<T> self) generic(T) {
        uword index = 0
        while index < self.capacity {
            self.links[index] = index + 1
            index++
        }
        self.first_free = 0
        self.count = 0
    }
}

hashmap {
    ; Values by key, with linear probing. It can fill up completely, but is quickest while a quarter is free. To visit
    ; the entries, look at `keys[i]` and `values[i]` wherever `used[i]` is true. A string key is not copied.
    struct Map generic(K, V) {
        ^^K keys @capacity(capacity)
        ^^V values @capacity(capacity)
        ^^bool used @capacity(capacity)
        uword count
        uword capacity
    }

    ; A number that is the same for keys that are `algo.equal`. Integers, `pointer`s and strings have a case.
    overload hash(T key) -> uword generic(T)

    case hash(ubyte key) -> uword { return key }
    case hash(byte key) -> uword { return key as ubyte }
    case hash(uword key) -> uword { return key ^ msb(key) }
    case hash(word key) -> uword { return hash(key as uword) }
    case hash(long key) -> uword { return hash(lsw(key) ^ msw(key)) }
    case hash(ulong key) -> uword { return hash(key as long) }
    case hash(pointer key) -> uword { return hash(key as uword) }

    case hash(str key) -> uword {
        uword mixed = 0
        while key^^ != 0 {
            mixed = (mixed << 5) - mixed + key^^
            key++
        }
        return mixed
    }

    ; Makes an empty map. Each of the three needs room for `capacity` values. A power of two saves a division.
    sub init(^^Map<K, V> self, ^^K keys @capacity(capacity), ^^V values @capacity(capacity),
             ^^bool used @capacity(capacity), uword capacity) generic(K, V) {
        self.keys = keys
        self.values = values
        self.used = used
        self.capacity = capacity
        clear(self)
    }

    ; Sets the value for a key. False if the key is new and the map is full.
    sub put(^^Map<K, V> self, K key, V value) -> bool generic(K, V) requires(hash(K), algo.equal(K)) {
        var slot, found = locate(self, key)
        if not found {
            if self.count == self.capacity
                return false
            self.used[slot] = true
            self.keys[slot] = key
            self.count++
        }
        self.values[slot] = value
        return true
    }

    ; The value for a key and true, or zero and false if the map lacks the key.
    sub get(^^Map<K, V> self, K key) -> V, bool generic(K, V) requires(hash(K), algo.equal(K)) {
        V zero
        var slot, found = locate(self, key)
        if found
            return self.values[slot], true
        return zero, false
    }

    ; Whether the map has the key.
    sub contains(^^Map<K, V> self, K key) -> bool generic(K, V) requires(hash(K), algo.equal(K)) {
        bool found
        void, found = locate(self, key)
        return found
    }

    ; Removes a key. False if the map lacks it.
    sub remove(^^Map<K, V> self, K key) -> bool generic(K, V) requires(hash(K), algo.equal(K)) {
        var hole, found = locate(self, key)
        if not found
            return false
        self.count--
        self.used[hole] = false
        ; A later entry moves into the hole if its search would otherwise end there (Knuth's algorithm 6.4R).
        uword slot = after(hole, self.capacity)
        while self.used[slot] {
            uword home = reduce(hash(self.keys[slot]), self.capacity)
            if (home <= hole) xor (home <= slot) xor (hole < slot) {
                self.keys[hole] = self.keys[slot]
                self.values[hole] = self.values[slot]
                self.used[hole] = true
                self.used[slot] = false
                hole = slot
            }
            slot = after(slot, self.capacity)
        }
        return true
    }

    ; Removes every key.
    sub clear(^^Map<K, V> self) generic(K, V) {
        sys.memset(self.used, self.capacity, 0)
        self.count = 0
    }

    ; The key's slot and true; or else false and, unless the map is full, the free slot where it belongs.
    private sub locate(^^Map<K, V> self, K key) -> uword, bool generic(K, V) {
        if self.capacity == 0
            return 0, false
        uword slot = reduce(hash(key), self.capacity)
        repeat self.capacity {
            if not self.used[slot]
                break
            if algo.equal(self.keys[slot], key)
                return slot, true
            slot = after(slot, self.capacity)
        }
        return slot, false
    }

    private sub reduce(uword hashed, uword capacity) -> uword {
        if capacity & (capacity - 1) == 0
            return hashed & (capacity - 1)
        return hashed % capacity
    }

    private sub after(uword slot, uword capacity) -> uword {
        slot++
        return if slot == capacity then 0 else slot
    }
}
