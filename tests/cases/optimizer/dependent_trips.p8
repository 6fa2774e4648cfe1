; targets: virtual virtual32 c64 qemu68k
; Loops whose trips depend on each other keep their order: none may be reversed, split or jammed.
%import textio
%zeropage basicsafe

main {
    const pointer grid = memory("grid", 1000, 0)
    ubyte[64] row
    ubyte @shared one = 1

    sub start() {
        ubyte i
        uword at
        row[0] = one
        repeat 20 {
            for i in 0 to 59
                row[i + 1] = row[i] + 1
        }
        show(row[60])
        for i in 1 to 60
            row[i - 1] = row[i]
        show(row[0])
        show(row[59])
        grid[0] = one
        repeat 20 {
            for at in 0 to 799
                grid[at + 1] = grid[at] + 1
        }
        show(grid[800])
        ^^ubyte line
        repeat 3 {
            line = grid
            repeat 10 {
                for i in 0 to 39
                    line[i] = line[i + 1]
                line += 40
            }
        }
        show(grid[39])
        show(grid[399])
        repeat 30 {
            line = grid
            repeat 10 {
                for i in 0 to 19
                    line[i] = line[i + 1]
                line += 21
            }
        }
        show(grid[0])
        show(grid[200])
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: models.loops.dependent_trips
