// Text as people and spreadsheets save it, cut into lines, fields and numbers.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace demo {

using fields = std::vector<std::string_view>;

inline void replace_all(std::string& text, std::string_view from, std::string_view to) {
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
        replaced.append(text, done, at - done).append(to);
        done = at + from.size();
    }
    if (done != 0) text = replaced.append(text, done);
}

/// Only numbers and column names matter, so of UTF-16 only ASCII, no-break spaces and minus signs are kept.
inline std::string narrowed(std::string_view utf16, bool is_big_endian) {
    std::string text;
    for (std::size_t i = 0; i + 1 < utf16.size(); i += 2) {
        const unsigned high = static_cast<unsigned char>(utf16[is_big_endian ? i : i + 1]);
        const unsigned code = high * 256 + static_cast<unsigned char>(utf16[is_big_endian ? i + 1 : i]);
        text += code < 0x80 ? static_cast<char>(code) : code == 0xA0 ? ' ' : code == 0x2212 ? '-' : '?';
    }
    return text;
}

/// Without byte order marks, and with plain line ends, spaces and minus signs.
inline std::string plain_text(std::string bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        bytes = narrowed(std::string_view(bytes).substr(2), bytes[0] == '\xFE');
    }
    replace_all(bytes, "\xEF\xBB\xBF", "");
    replace_all(bytes, "\r\n", "\n");
    replace_all(bytes, "\r", "\n");
    replace_all(bytes, "\xC2\xA0", " ");
    replace_all(bytes, "\xE2\x88\x92", "-");
    return bytes;
}

inline std::string_view trimmed(std::string_view text, std::string_view padding = " \t") {
    text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

inline std::size_t find_unquoted(std::string_view text, std::string_view wanted) {
    bool is_quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') is_quoted = !is_quoted;
        if (!is_quoted && wanted.find(text[i]) != std::string_view::npos) return i;
    }
    return std::string_view::npos;
}

/// A comma separates only if it ends the first field. Elsewhere it may be a decimal comma.
inline std::string_view separators_of(std::string_view line) {
    constexpr std::size_t absent = std::string_view::npos;
    if (find_unquoted(line, ";") != absent) return ";";
    const std::size_t comma = find_unquoted(line, ",");
    if (comma != absent && find_unquoted(trimmed(line.substr(0, comma)), " \t") == absent) return ",";
    // Between tabs a field may be empty, and taking the next for it would shift the columns.
    if (find_unquoted(line, "\t") != absent) return "\t";
    return " ";
}

/// Without padding, quotes, and empty fields at the end.
inline fields split(std::string_view line, std::string_view separators) {
    fields found;
    for (bool is_last = false; !is_last;) {
        const std::size_t end = find_unquoted(line, separators);
        const std::string_view field = trimmed(line.substr(0, end));
        if (!field.empty() || separators.find(' ') == std::string_view::npos) found.push_back(trimmed(field, " \t\""));
        is_last = end == std::string_view::npos;
        if (!is_last) line.remove_prefix(end + 1);
    }
    while (!found.empty() && found.back().empty()) found.pop_back();
    return found;
}

/// A decimal number, with a point or a comma. It may be infinite or NaN.
inline std::optional<double> to_number(std::string_view field) {
    std::string text(field);
    std::replace(text.begin(), text.end(), ',', '.');
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool is_hexadecimal = text.find_first_of("xX") != std::string::npos;
    if (text.empty() || end != text.c_str() + text.size() || is_hexadecimal) return std::nullopt;
    return value;
}

}  // namespace demo
