; A sub that gives a constant may reach no state and no address, and must pass its checks, in every build.
%import math

main {
    ubyte lives
    const ubyte[] table = [1, 2]

    const A = of_variable()             ; error: the variable 'lives'
    const B = math.rnd()                ; error: the library's variable
    const C = of_address()              ; error: an address as a number
    const D = of_memory()               ; error: at an address that is a number
    const E = element(3)                ; error: the index 3 is out of bounds
    const F = cell(3)                   ; error: the index 3 is out of bounds
    const G = share(0)                  ; error: divides by zero
    const H = positive(0)               ; error: an assertion fails
    const I = unfinished(false)         ; error: ends without a 'return'
    const J = overwritten(table)        ; error: which is const
    const K = third(table)              ; error: outside 'table'
    const L = of_another_sub()          ; error: the variable 'own'

    sub of_variable() -> ubyte { return lives }
    sub of_memory() -> ubyte { return @($0400) }
    sub share(ubyte parts) -> ubyte { return 100 / parts }
    sub third(^^ubyte items) -> ubyte { return items[2] }
    sub of_another_sub() -> ubyte { return main.of_address.own }

    sub of_address() -> ubyte {
        ubyte own
        return lsb(&own as uword)
    }

    sub element(ubyte index) -> ubyte {
        ubyte[3] items
        return items[index]
    }

    sub cell(ubyte column) -> ubyte {
        ubyte[2][3] grid
        return grid[0][column]
    }

    sub positive(ubyte n) -> ubyte {
        assert(n > 0)
        return n
    }

    sub unfinished(bool returns) -> ubyte {
        if returns  return 1
    }

    sub overwritten(^^ubyte items) -> ubyte {
        items[0] = 9
        return 0
    }

    sub start() {
    }
}
