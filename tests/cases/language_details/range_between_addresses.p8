; expected from: working through the program. A range includes its end, and is empty if that lies before its start.
%import textio
main {
    &ubyte low = $1000
    &ubyte high = $1004

    sub start() {
        long passes
        pointer address
        for address in &low to &high step 2 {
            txt.print_ub(lsb(address))
            txt.spc()
        }
        for address in &high downto &low step -3 {
            txt.print_ub(lsb(address))
            txt.spc()
        }
        for address in &high to &low {
            passes++
            if passes == 9
                break
        }
        txt.print_l(passes)
    }
}
