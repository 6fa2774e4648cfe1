; expected from: 16 rows of 16 cells are 256 cells, and 15 * 16 + 3 is 243.
%import textio
%zeropage basicsafe
main {
    ubyte[16][16] grid

    sub start() {
        ubyte @shared count = 16
        txt.print_uw((&grid[count][0] - &grid) as uword)
        txt.spc()
        txt.print_uw((&grid[15][count] - &grid) as uword)
        txt.spc()
        txt.print_uw((&grid[count - 1][3] - &grid) as uword)
    }
}
