; targets: megadrive
; The frame handler and the main program both write to the VDP. No word goes astray.
%import textio

main {
    const ubyte FRAMES = 40
    ubyte frames

    sub frame() {
        if frames < FRAMES {
            vdp.set_cell(vdp.PLANE_B, 0, frames / 2, frames)
            vdp.set_color(17, $00e)
            frames++
        }
    }

    sub start() {
        ubyte wrong = 0
        sys.set_irq(&frame)
        while frames < FRAMES {
            uword pattern = frames
            vdp.fill($8000, pattern, 200)
            if vdp.read($8000 + 398) != pattern
                wrong++
        }
        sys.restore_irq()
        for ubyte row in 0 to FRAMES / 2 - 1
            if vdp.read(vdp.cell_address(vdp.PLANE_B, 0, row)) != row * 2 + 1
                wrong++
        txt.print_ub(wrong)
    }
}

; expected from: the program counts its own wrong results
