; expected from: reading the program
; flags: -D LIVES=$0007 -D DEPTH=-3 -D CHEATS=true -D TITLE=race -D LIVES=$0009 -D UNREAD=1
; %if in every place, settings from the command line, and the order in which a sub's conditions are decided.
%import fmt
%zeropage basicsafe

%if setting("CHEATS", false) and target.cpu in ["6502", "65C02", "68000", "vm"] and 'a' != 'b' and 1.5 < 2 {
    %if setting("DEPTH", 0) * 2 + (7 as word) == 1 { rules { const ubyte BONUS = 5 } }
}
else
{
    %import no_such_module
    rules { const ubyte BONUS = 0 }
}
%assert rules.BONUS == 5, "the first arm was not taken"

main {
    %if setting("TITLE", "none") == "ra" + "ce" {
        %option ignore_unused
        type hour = ubyte
        case fmt.show(hour value) { fmt.show("an hour") }
    } else %if missing {
        sub start() { }
    }
    struct Pair generic(A, B) {
        A first
        B second
    }
    const ubyte LEVEL = 1

    sub describe(T value) generic(T) {
        %assert (T != float) and sizeof(T) <= 4, "too wide"
        %if T in [ubyte, byte] {
            fmt.line("narrow")
            return
        } else %if T == hour or ^^Pair<ubyte, word> == T {
            fmt.line("ours")
            return
        }
        enum Size { SMALL, LARGE }
        const WIDE = sizeof(T) > 2
        sub nested() {
            %if WIDE and sizeof(Size) == 1 { fmt.line("long") } else { fmt.line("word") }
        }
        nested()
    }

    sub start() {
        ; The first condition needs the second's arm, by way of a constant, and not the block's LEVEL.
        const TWICE = LEVEL * 2
        %if TWICE == 6 { fmt.line("inner") } else { fmt.line("outer") }
        %if setting("LEVEL", true) {
            %if rules.BONUS > 0 { const ubyte LEVEL = 3 }
        }

        for uword i in 0 to 2 {
            %if sizeof(i) == 2 {
                if i == 1  continue
                ubyte seen = lsb(i) + 10
            } else {
                again:
                goto nowhere
            }
            fmt.line(seen)
        }
        if seen != 0  goto again
        fmt.line("skipped")
again:
        if seen == 0
            %if true { fmt.line("dangling") } else { fmt.line("never") }
        else
            fmt.line("the if's else")
        when seen {
            12 -> %if false { fmt.line("never") }
            else -> fmt.line("never")
        }

        ubyte small = 100
        fmt.line(small * setting("LIVES", 3))
        byte depth = setting("DEPTH", 0)
        ubyte[setting("COUNT", LEVEL + 1)] cells
        str title = setting("TITLE", "none")
        fmt.line(depth)
        fmt.line(len(cells))
        fmt.line(title)
        fmt.line(len(target.cpu) > 1 and title != target.name)

        describe(small)
        describe(9 as hour)
        describe(^^Pair<ubyte, word> : [1, 2])
        describe(1000)
        describe(100000)
    }
}
