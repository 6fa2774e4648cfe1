; targets: cx16
%zeropage basicsafe
%import textio
%import fmt

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    ubyte frames, lines
    uword seen_line

    sub on_frame() -> bool {
        frames++
        return true
    }

    sub on_any() -> bool {
        if cx16.VERA_ISR & 1 != 0           ; it has not been acknowledged yet
            frames++
        return false
    }

    sub on_line() -> bool {
        seen_line = mkword(cx16.VERA_IEN >> 6 & 1, cx16.VERA_SCANLINE_L)
        lines++
        return false
    }

    sub start() {
        uword usual = cbm.CINV
        sys.set_irq(&on_any)
        while frames != 3 {
        }
        sys.set_rasterirq(&on_line, 300)
        while lines != 3 {
        }
        sys.restore_irq()
        put(frames)
        put(seen_line)
        put(cbm.CINV == usual)

        cx16.enable_irq_handlers(true)
        cx16.set_vsync_irq_handler(&on_frame)
        while frames != 4 {
        }
        cx16.set_line_irq_handler(100, &on_line)
        while frames != 7 {
        }
        cx16.disable_irq_handlers()
        put(lines >= 6)
        put(seen_line)
        put(cbm.CINV == usual)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference and VERA's registers
