; expected from: models.pairs.dungeon
; Monsters hunt a hero, who shoots at the nearest. One sub walks a line and one visits the neighbours of a cell, each for
; two purposes, and `algo` does the counting, finding and sorting. dungeon_plain.p8 writes all of these out.
%import algo
%import textio
%option no_sysinit

main {
    const ubyte COUNT = 14
    const ubyte WALL = 255

    ; 16 by 16 cells. One that is no wall holds its heat.
    ubyte[256] map
    ubyte[COUNT] place
    ubyte[COUNT] health
    ubyte[COUNT] distance
    ubyte[COUNT] order
    ubyte hero, best, best_cost

    uword @shared seed = 2463
    uword rng, check

    sub start() {
        ubyte i
        rng = seed
        for i in 0 to 255 {
            bool is_edge = (i + 1) & 15 < 2 or (i + 16) & $e0 == 0
            map[i] = if is_edge or rnd() < 30 then WALL else 0
        }
        for i in 0 to COUNT - 1 {
            order[i] = i
            distance[i] = 255
        }
        repeat 25 {
            hero = free_cell()
            repeat 8  turn()
        }
        for cell in map
            mix(cell)
        txt.print_uw(check)
        txt.nl()
    }

    sub turn() {
        ubyte i
        var slot, has_room = algo.find_if(health, is_dead)
        if has_room {
            place[lsb(slot)] = free_cell()
            health[lsb(slot)] = (rnd() & 7) + 1
        }
        for i in 0 to COUNT - 1 {
            if health[i] != 0
                hunt(i)
        }
        algo.sort_by(order, is_nearer)
        ubyte victim = order[0]
        if health[victim] != 0 and along(hero, place[victim], scorch) {
            around(place[victim], warm)
            health[victim] >>= 1
            if health[victim] == 0
                distance[victim] = 255
        }
        mix(algo.count_if(health, is_weak) + victim)
    }

    sub hunt(ubyte monster) {
        ubyte cell = place[monster]
        if along(cell, hero, is_open) {
            best = cell
            best_cost = 255
            around(cell, consider)
            cell = best
            place[monster] = cell
        }
        distance[monster] = steps_to_hero(cell)
    }

    ; Visits the cells of a straight line after its first. False if `visit` refuses one.
    sub along(ubyte cell, ubyte end, sub(ubyte) -> bool visit) -> bool {
        byte across = (end & 15) - (cell & 15) as byte
        byte down = (end >> 4) - (cell >> 4) as byte
        ubyte step_across = if across < 0 then 255 else 1
        ubyte step_down = if down < 0 then 240 else 16
        ubyte width = abs(across)
        ubyte height = abs(down)
        byte error = width - height as byte
        while cell != end {
            if error > 0 {
                cell += step_across
                error -= height << 1 as byte
            } else {
                cell += step_down
                error += width << 1 as byte
            }
            if not visit(cell)
                return false
        }
        return true
    }

    sub around(ubyte cell, sub(ubyte) visit) {
        visit(cell - 16)
        visit(cell - 1)
        visit(cell + 1)
        visit(cell + 16)
    }

    sub is_dead(ubyte points) -> bool { return points == 0 }
    sub is_weak(ubyte points) -> bool { return points < 3 }
    sub is_nearer(ubyte a, ubyte b) -> bool { return distance[a] < distance[b] }
    sub is_open(ubyte cell) -> bool { return map[cell] != WALL }

    sub scorch(ubyte cell) -> bool {
        if map[cell] == WALL
            return false
        map[cell] = (map[cell] + 1) & 7
        return true
    }

    sub warm(ubyte cell) {
        if map[cell] < 7
            map[cell]++
    }

    sub consider(ubyte cell) {
        if map[cell] == WALL
            return
        ubyte cost = steps_to_hero(cell) + (map[cell] >> 1)
        if cost < best_cost {
            best_cost = cost
            best = cell
        }
    }

    sub steps_to_hero(ubyte cell) -> ubyte {
        return abs((hero & 15) - (cell & 15) as byte) + abs((hero >> 4) - (cell >> 4) as byte)
    }

    sub free_cell() -> ubyte {
        ubyte cell
        do cell = rnd()  until map[cell] != WALL
        return cell
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub rnd() -> ubyte {
        rng ^= rng << 7
        rng ^= rng >> 9
        rng ^= rng << 8
        return lsb(rng)
    }
}
