; targets: nes
; The frame handler and the main program both write to the PPU, with the display on and off. No byte goes astray.
%import textio

main {
    const ubyte FRAMES = 90
    ubyte frames

    sub frame() {
        if frames < FRAMES {
            ppu.put($2400 + frames * 2, frames + 1)
            frames++
        }
    }

    sub read(uword address) -> ubyte {
        ppu.ADDR = msb(address)
        ppu.ADDR = lsb(address)
        cx16.r0L = ppu.DATA
        return ppu.DATA
    }

    sub start() {
        ppu.display_off()
        sys.set_irq(&frame)
        while frames < 20
            ppu.fill($2700, 201, 100)
        ppu.display_on()
        while frames < 60
            for ubyte column in 0 to 31 {
                ppu.put($2600 + column * 2, 200)
                repeat column * 7 { cx16.r1L++ }
            }
        ppu.flush()
        ubyte wrong = if frames < FRAMES then 0 else 100
        ppu.display_off()
        while frames < FRAMES { }
        sys.restore_irq()

        for ubyte at in 0 to FRAMES - 1
            if read($2400 + at * 2) != at + 1 or read($2401 + at * 2) != 0
                wrong++
        for at in 0 to 31
            if read($2600 + at * 2) != 200 or read($2601 + at * 2) != 0
                wrong++
        txt.print_ub(wrong)
    }
}

; expected from: the program counts its own wrong results
