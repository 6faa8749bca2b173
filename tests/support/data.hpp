// Reads the real data sets, for tests and benchmarks.
#pragma once

#include <array>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace support {

using row = std::vector<std::string>;

inline row split(const std::string& text, char separator) {
    row fields(1);
    for (const char letter : text) {
        if (letter == separator) {
            fields.emplace_back();
        } else {
            fields.back() += letter;
        }
    }
    return fields;
}

inline bool has_data() {
    return std::ifstream(std::string(VICINITY_DATA_DIR) + "/places.tsv").good();
}

/// The rows below the header; none if the file is absent.
inline std::vector<row> read_table(const std::string& name) {
    std::ifstream file(std::string(VICINITY_DATA_DIR) + "/" + name);
    std::vector<row> rows;
    std::string line;
    std::getline(file, line);
    while (std::getline(file, line)) rows.push_back(split(line, '\t'));
    return rows;
}

inline std::vector<double> numbers_in(const std::string& text) {
    std::istringstream stream(text);
    std::vector<double> numbers;
    for (double number = 0; stream >> number;) numbers.push_back(number);
    return numbers;
}

using map_point = std::array<double, 2>;

inline std::vector<map_point> ring_in(const std::string& text) {
    const std::vector<double> numbers = numbers_in(text);
    std::vector<map_point> ring;
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) ring.push_back({numbers[i], numbers[i + 1]});
    return ring;
}

inline std::vector<std::array<double, 3>> read_lidar() {
    std::vector<std::array<double, 3>> points;
    for (const row& each : read_table("autzen_lidar.tsv")) {
        points.push_back({std::stod(each[0]), std::stod(each[1]), std::stod(each[2])});
    }
    return points;
}

/// A level of a 2D shooter, in whole numbers.
struct flat_level {
    std::vector<std::array<map_point, 2>> walls;  ///< The solid ones.
    std::vector<map_point> things;
};

inline std::map<std::string, flat_level> read_flat_levels() {
    std::map<std::string, flat_level> levels;
    const auto point_at = [](const row& fields, std::size_t i) {
        return map_point{std::stod(fields[i]), std::stod(fields[i + 1])};
    };
    for (const row& each : read_table("freedoom_walls.tsv")) {
        if (each[6] == "-1") levels[each[0]].walls.push_back({point_at(each, 1), point_at(each, 3)});
    }
    for (const row& each : read_table("freedoom_things.tsv")) levels[each[0]].things.push_back(point_at(each, 1));
    return levels;
}

/// Triangles, with y up.
template <class Point>
std::map<std::string, std::vector<std::array<Point, 3>>> read_meshes() {
    std::map<std::string, std::vector<std::array<Point, 3>>> meshes;
    for (const row& each : read_table("recast_triangles.tsv")) {
        const auto corner_at = [&](std::size_t i) {
            return Point(std::stof(each[i]), std::stof(each[i + 1]), std::stof(each[i + 2]));
        };
        meshes[each[0]].push_back({corner_at(1), corner_at(4), corner_at(7)});
    }
    return meshes;
}

struct outline {
    std::string id;
    std::string parent;
    std::vector<std::vector<map_point>> rings;
    std::vector<bool> is_hole;
};

/// The countries, then the provinces.
inline std::vector<outline> read_outlines() {
    std::vector<outline> outlines;
    for (const char* const name : {"countries.tsv", "provinces.tsv"}) {
        for (const row& each : read_table(name)) {
            if (outlines.empty() || outlines.back().id != each[0]) outlines.push_back({each[0], each[1], {}, {}});
            outlines.back().rings.push_back(ring_in(each[6]));
            outlines.back().is_hole.push_back(each[4] != "0");
        }
    }
    return outlines;
}

}  // namespace support
