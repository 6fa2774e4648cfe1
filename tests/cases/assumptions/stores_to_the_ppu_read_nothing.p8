; targets: nes
; `sta $2000,x` and `sta (pointer),y` read before they write, which would step the PPU's address twice.
%import textio
main {
    ubyte @shared seven = 7
    uword @shared port = $2007
    uword[] ports = [$2006, $2007]
    &ubyte[8] registers = $2000

    sub fetch(ubyte number) -> ubyte {
        ppu.ADDR = $20
        ppu.ADDR = number
        cx16.r0L = ppu.DATA         ; the PPU answers one read late
        return ppu.DATA
    }

    sub send(uword address, ubyte value) {
        @(address) = value
    }

    sub start() {
        ubyte[6] cells
        ppu.display_off()
        ppu.ADDR = $20
        ppu.ADDR = $00
        @($2000 + seven) = 1
        registers[seven] = 2
        @(port) = 3
        @(ports[seven - 6]) = 4
        send($4000 + seven, 0)
        send(mkword($20, seven), 5)
        ppu.DATA = 6
        for ubyte i in 0 to 5
            cells[i] = fetch(i)
        for cell in cells
            txt.print_ub(cell)
        txt.nl()
    }
}

; expected from: working through the program
