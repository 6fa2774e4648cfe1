; expected from: models.pairs.dungeon
; Monsters hunt a hero, who shoots at the nearest. Each loop is written out for its one purpose, with byte indexes.
; dungeon_subs.p8 does the same work with sub parameters, and should cost no more.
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
        for i in 0 to COUNT - 1 {
            if health[i] == 0 {
                place[i] = free_cell()
                health[i] = (rnd() & 7) + 1
                break
            }
        }
        for i in 0 to COUNT - 1 {
            if health[i] != 0
                hunt(i)
        }
        sort_by_distance()
        ubyte victim = order[0]
        if health[victim] != 0 and shoot(hero, place[victim]) {
            ubyte cell = place[victim]
            warm(cell - 16)
            warm(cell - 1)
            warm(cell + 1)
            warm(cell + 16)
            health[victim] >>= 1
            if health[victim] == 0
                distance[victim] = 255
        }
        ubyte weak = 0
        for points in health {
            if points < 3
                weak++
        }
        mix(weak + victim)
    }

    sub hunt(ubyte monster) {
        ubyte cell = place[monster]
        if sees(cell, hero) {
            best = cell
            best_cost = 255
            consider(cell - 16)
            consider(cell - 1)
            consider(cell + 1)
            consider(cell + 16)
            cell = best
            place[monster] = cell
        }
        distance[monster] = steps_to_hero(cell)
    }

    ; False if a wall stands on the straight line.
    sub sees(ubyte cell, ubyte end) -> bool {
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
            if map[cell] == WALL
                return false
        }
        return true
    }

    ; The same line, which it heats as it goes.
    sub shoot(ubyte cell, ubyte end) -> bool {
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
            if map[cell] == WALL
                return false
            map[cell] = (map[cell] + 1) & 7
        }
        return true
    }

    ; A Shell sort with the gaps 3 and 1.
    sub sort_by_distance() {
        ubyte gap = 3
        do {
            ubyte next
            for next in gap to COUNT - 1 {
                ubyte moving = order[next]
                ubyte hole = next
                do {
                    ubyte earlier = order[hole - gap]
                    if distance[moving] >= distance[earlier]
                        break
                    order[hole] = earlier
                    hole -= gap
                } until hole < gap
                order[hole] = moving
            }
            gap >>= 1
        } until gap == 0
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
