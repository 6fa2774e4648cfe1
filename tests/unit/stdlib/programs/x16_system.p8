; targets: cx16
%zeropage basicsafe
%import textio
%import fmt

main {
    &ubyte editor_mode = $0372
    ubyte frames

    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub on_frame() -> bool {
        frames++
        return false
    }

    sub start() {
        put(cx16.joysticks_getall(true))
        put(cx16.joysticks_getall(false))
        for mode in [0, $41, $46, 2, 4, 3, 5] {
            editor_mode = mode
            put(cx16.get_charset())
        }
        txt.nl()

        ; The arguments may lie in banked RAM, and end with one zero.
        str found = "......"
        cx16.set_program_args("abcde", 5)
        @($a000) = 'x'
        cx16.set_program_args($a000, 1)
        cx16.get_program_args(found, 4, true)
        put(found)
        put(&found + 2 as str)
        txt.nl()

        ; Setting a handler leaves interrupts masked, and enable_irq_handlers forgets the handlers.
        sys.set_irqd()
        sys.set_irq(&on_frame)
        sys.set_rasterirq(&on_frame, 300)
        sys.restore_irq()
        put(sys.read_flags() & 4)
        put(cx16.via1ier)
        put(cx16.via1t1lw)
        cx16.set_vsync_irq_handler(&on_frame)
        cx16.enable_irq_handlers(false)
        sys.clear_irqd()
        sys.wait(3)
        cx16.disable_irq_handlers()
        put(frames)
        txt.nl()
    }
}

; expected from: what Prog8's routines do, worked through for the model's joysticks
