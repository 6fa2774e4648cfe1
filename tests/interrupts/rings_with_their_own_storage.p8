; targets: board nes megadrive
; A handler fills one ring of structs and drains another of bytes. Each value arrives once, whole and in order.
%import collections
%import referee

main {
    struct Note {
        uword number
        ubyte check
    }

    collections.Ring<Note, 3> up
    collections.Ring<ubyte, 255> down
    uword next_up, expected_up
    ubyte next_down, expected_down

    sub handler() {
        referee.ran()
        if collections.put(up, [next_up, ~lsb(next_up)])
            next_up++
        else
            referee.expect(collections.count(up) == 3)

        var value, found = collections.get(down)
        if found {
            referee.expect(value == expected_down)
            expected_down++
        }
    }

    sub start() {
        sys.set_irq(&handler)
        while expected_up < 300 {
            var note, found = collections.get(up)
            if found {
                referee.expect(note == [expected_up, ~lsb(expected_up)])
                expected_up++
            }
            if collections.put(down, next_down)
                next_down++
        }
        sys.restore_irq()
        referee.expect(collections.count(up) == next_up - expected_up)
        referee.expect(collections.count(down) == next_down - expected_down)
        referee.report()
    }
}
