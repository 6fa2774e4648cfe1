; targets: virtual c64 qemu68k
; In a list, a struct's fields and an argument, a sub's name stands for its address.
%import textio
%zeropage basicsafe

main {
    struct Device {
        ubyte number
        pointer handler
    }

    pointer[] handlers = [first, second]
    ^^Device device = [1, second]

    sub first() { txt.print("first\n") }
    sub second() { txt.print("second\n") }
    sub invoke(pointer handler) { void call(handler) }
    sub invoke_with(T ignored, pointer handler) generic(T) { void call(handler) }

    sub start() {
        invoke(handlers[0])
        invoke(device.handler)
        invoke(first)
        invoke_with(1, second)
    }
}

; expected from: working through the program
