; targets: c64
; A pointer that the compiler cannot follow may reach a device, here the raster counter.
%import textio
%zeropage basicsafe

main {
    uword @shared port = $d012

    sub start() {
        sys.set_irqd()
        txt.print_bool(changes(port))
        ^^ubyte typed = port
        uword spins
        ubyte first = typed^^
        while typed^^ == first and spins < 5000
            spins++
        txt.spc()
        txt.print_bool(spins < 5000)
        txt.nl()
        sys.clear_irqd()
    }

    sub changes(uword address) -> bool {
        ubyte first = @(address)
        repeat 5000 {
            if @(address) != first
                return true
        }
        return false
    }
}

; expected from: working through the program
