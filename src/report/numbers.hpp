#pragma once

#include <cstddef>
#include <optional>
#include <string>

/// Numbers as people read them. Each writes "undefined" for an empty or NaN value, and "∞".
namespace abduce::report {

/// "45.0%". Only 0 and 1 read "0%" and "100%": their neighbours read "0.03%", "<0.01%", ">99.99%".
std::string percent(std::optional<double> share);
/// For running text: "62%", and as `percent` where that would round to 0% or 100%.
std::string rough_percent(std::optional<double> share);
/// To about three significant digits: "0.0707", "2.62", "28.2", "1,240", "3.1e-09".
std::string number(std::optional<double> value);
/// "0.875".
std::string decimals(std::optional<double> value, int places);
/// "+0.89", "-0.25", "0.00".
std::string signed_decimals(std::optional<double> value, int places);
/// e to the power `log`, as `number`, even beyond a double's range: "2.3e-538".
std::string from_log(std::optional<double> log);
/// "1,234,567".
std::string grouped(std::size_t count);
/// For programs: the shortest text that reads back as `value`; "inf", "-inf", or nothing for NaN.
std::string full_precision(double value);

}  // namespace abduce::report
