#include <vicinity/vicinity.hpp>

int main() {
    vicinity::quadtree<std::array<float, 2>, int> tree;
    tree.insert({3, 4}, 7);
    int found = 0;
    tree.query(vicinity::sphere{std::array<float, 2>{0, 0}, 5.0F}, [&](auto entry) { found = entry.value(); });
    return found == 7 ? 0 : 1;
}
