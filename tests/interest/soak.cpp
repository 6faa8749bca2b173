// A busy server stays up for a day.
#include <vicinity/contact_tracker.hpp>
#include <vicinity/interest_manager.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// Players log in, walk, travel between towns, the wilds and instances that are never used twice, and log out.
/// Creatures die and are born. Each hour the origin shifts.
class busy_server {
public:
    static constexpr int ticks_per_hour = 120;

    busy_server() {
        while (creatures_.size() < 800) creatures_.push_back(spawn());
        while (players_.size() < 40) players_.push_back(log_in());
    }

    void run_for_an_hour() {
        for (int i = 0; i < ticks_per_hour; ++i) tick();
        const vec2 origin{pick_.between(-300, 300), pick_.between(-300, 300)};
        REQUIRE(world_.shift_origin(origin));
        REQUIRE(aggro_.shift_origin(origin));
        capital_ -= origin;
    }

    support::counting_resource memory;
    std::size_t events = 0;

private:
    static constexpr vc::layer_mask people = 1, beasts = 2;

    struct player {
        vc::entity_handle body;
        vc::perceiver_handle eye;
    };

    vec2 scatter(double most) { return {pick_.between(-most, most), pick_.between(-most, most)}; }

    /// Half of all go to the capital.
    vec2 any_town() { return capital_ + vec2(pick_.one_in(2) ? 0 : 3'000 * (1 + pick_.below(5)), 0) + scatter(120); }

    vc::entity_handle spawn() {
        return *world_.insert(any_town(), 0, {.layers = beasts, .reach = pick_.one_in(100) ? 400.0F : 0.0F});
    }

    player log_in() {
        const vc::entity_handle body = *world_.insert(any_town(), 1, {.layers = people, .priority = 1});
        return {body, *world_.add_perceiver(body, {.margin = 5,
                                                   .cap = pick_.one_in(2) ? 50 : vc::no_limit,
                                                   .budget = pick_.one_in(4) ? 40 : vc::no_limit,
                                                   .chunk_events = pick_.one_in(4),
                                                   .wakes = true})};
    }

    void travel(const player& who) {
        const std::uint32_t way = pick_.below(4);
        world_.transfer(who.body, way == 0 ? ++instances_ : 0, way == 1 ? capital_ + scatter(200'000) : any_town());
    }

    void tick() {
        for (player& each : players_) {
            if (pick_.one_in(60)) {
                world_.remove(each.body);
                each = log_in();
            }
            if (pick_.one_in(25)) travel(each);
            if (pick_.one_in(20)) world_.pin(each.eye, *pick_.any_in(creatures_));
            world_.move(each.body, world_.position(each.body) + scatter(1));
        }
        vc::entity_handle& prey = *pick_.any_in(creatures_);
        world_.remove(prey);
        prey = spawn();
        events += world_.update().size() + aggro_.update(world_.tree()).size();
        const player& served = *pick_.any_in(players_);
        world_.for_each_due(served.eye, [](auto /*entry*/) {}, {.longest_period = 4, .limit = 32});
    }

    models::choices pick_{1};
    vc::interest_manager<vec2, int> world_{{.memory = &memory}};
    vc::contact_tracker<vec2, int> aggro_{{.layers = {beasts, people}, .radius = 20, .memory = &memory}};
    std::vector<vc::entity_handle> creatures_;
    std::vector<player> players_;
    vec2 capital_{0};
    vc::space_id instances_ = 0;
};

}  // namespace

TEST_CASE("A busy server's memory is flat over a day", "[large]") {
    busy_server server;
    std::vector<std::size_t> peaks;  // One for each quarter of the day.
    for (int hour = 1; hour <= 24; ++hour) {
        server.run_for_an_hour();
        if (hour % 6 == 0) peaks.push_back(std::exchange(server.memory.most_bytes, 0));
    }
    CAPTURE(peaks);
    CHECK(server.events > 24 * busy_server::ticks_per_hour * 100);
    CHECK(peaks[3] < peaks[0] + peaks[0] / 8);
    CHECK(peaks[3] < peaks[1] + peaks[1] / 20);
}
