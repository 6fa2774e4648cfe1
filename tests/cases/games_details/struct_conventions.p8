; expected from: working through the program
; Structs pass through subs that keep Prog8's convention, through `goto` and `defer`, and lie in mapped memory.
%import fmt
%zeropage basicsafe

main {
    struct Odd {
        ubyte tag
        uword value
        long total
    }
    struct Wide { long a, b, c, d, e, f }
    struct Big { ubyte[40] bytes }
    type hour = ubyte
    struct Clock {
        hour now
        ubyte[20] alarms
    }

    case ==(hour a, hour b) -> bool { return (a as ubyte) % 12 == (b as ubyte) % 12 }

    ubyte[16] raw
    &Odd view = &raw + 1
    Odd @shared kept = [1, 2, 3]
    Big big
    Clock[2] clocks = [[3 as hour, []], [4 as hour, []]]
    uword calls

    sub pinned(Odd odd, Big other, ubyte extra) -> ubyte, Odd, Big {
        pointer own = &odd
        @(own) += extra
        other.bytes[39] += extra
        pointer here = &inside
inside:
        return lsb(here) * 0 + 9, odd, other
    }

    sub escaping(Wide wide) -> Wide reentrant {
        if wide.f != 0  wide = escaping([wide.a + wide.f, 0, 0, 0, wide.e + 1, wide.f - 1])
        return wide
    }

    sub source() -> Big, Odd { return big, kept }
    sub relay() -> Big, Odd { goto source }
    sub returned() -> Big, Odd {
        defer big = []
        return source()
    }

    sub next() -> Odd {
        calls++
        return [lsb(calls), calls * 256, 0]
    }

    sub start() {
        pointer @shared address = &escaping
        Odd odd
        Big copy
        ubyte nine
        big.bytes[39] = 5
        nine, odd, copy = pinned(kept, big, 7)
        fmt.line(nine + odd.tag + odd.value + odd.total + copy.bytes[39] + big.bytes[39])
        Wide wide = escaping([0, 1, 2, 3, 0, 4])
        fmt.line(wide.a * 10 + wide.e)

        copy, void = relay()
        fmt.line(copy.bytes[39])
        copy, odd = returned()
        fmt.line(copy.bytes[39] * 10 + big.bytes[39])

        view = [4, 1000, 70000]
        view.total += view.value
        odd = view
        fmt.line(odd.total + raw[1])
        swap(view, kept)
        fmt.line(view.value + kept.value)

        Odd one, other
        one = other = next()
        void next()
        fmt.line(one.tag + other.value + next().tag)
        while next() != [6, 1536, 0]  nine++
        fmt.line(nine)

        Clock clock = [15 as hour, []]
        fmt.line(clock in clocks)
        clock.alarms[19] = 1
        fmt.line(clock == clocks[0])
        assert_eq(one, other)
    }
}
