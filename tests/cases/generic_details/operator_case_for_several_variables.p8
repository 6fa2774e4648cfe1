; expected from: working through the program. Both variables get the one value, which is computed once.
%import textio
main {
    type hour = ubyte
    ubyte sums

    case +(hour a, hour b) -> hour {
        sums++
        return (((a as ubyte) + (b as ubyte)) % 24) as hour
    }

    sub start() {
        hour late = 23 as hour
        hour first, second = late + late
        txt.print_ub(first as ubyte)
        txt.spc()
        txt.print_ub(second as ubyte)
        txt.spc()
        txt.print_ub(sums)
    }
}
