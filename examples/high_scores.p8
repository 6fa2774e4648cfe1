; The library can sort and print a type that it has never heard of: the program adds one case to each overload.
%import textio
%import algo
%import fmt
%zeropage basicsafe

main {
    struct Player {
        str name
        long score
    }

    case algo.before(Player a, Player b) -> bool {
        return a.score > b.score
    }

    case fmt.show(Player player) {
        fmt.show(player.name)
        txt.spc()
        fmt.show(player.score)
    }

    sub by_name(Player a, Player b) -> bool {
        return algo.before(a.name, b.name)
    }

    Player[] players = [["kim", 48200], ["ada", 125000], ["max", 9100], ["lee", 77350]]
    str[] levels = ["swamp", "castle", "forest"]

    sub start() {
        algo.sort(players)
        for player in players
            fmt.line(player)

        var place, is_tie = algo.binary_search(players, ["you", 50000])
        fmt.labelled("50000 points would be place", place + 1)
        fmt.labelled("shared with another player", is_tie)

        algo.sort_by(players, by_name)
        fmt.labelled("by name", players)

        algo.sort(levels)
        fmt.labelled("levels", levels)
    }
}
