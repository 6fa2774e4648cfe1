; targets: virtual c64 qemu68k
; An alias may end in fields. It follows the pointer each time it is used.
%import fmt
%zeropage basicsafe

game {
    struct Node {
        ubyte value
        ^^Node next
    }

    ^^Node current = [1, [2, [3, 0]]]
}

main {
    alias value = game.current.value
    alias following = game.current.next
    alias next_value = following.value

    sub start() {
        value += 10
        fmt.line(value)
        fmt.line(following.next.value)
        game.current = following
        fmt.line(value)
        fmt.line(@(&next_value))
    }
}

; expected from: working through the program
