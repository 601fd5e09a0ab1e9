#pragma once

#include <cstddef>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "formats/network_builder.hpp"

namespace abduce::formats {

/// A parsed XML file and the network that is being made of it.
class XmlFile {
 public:
  explicit XmlFile(const Source& source);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  /// The node's offset in the source.
  [[nodiscard]] std::size_t at(pugi::xml_node node) const;
  /// The numbers in an element, which may be missing. `owner` is the variable, for messages.
  [[nodiscard]] std::vector<double> numbers(pugi::xml_node node, const std::string& owner) const;

  NetworkBuilder builder;

 private:
  [[nodiscard]] std::size_t source_offset(std::ptrdiff_t parsed_offset) const;

  pugi::xml_document document_;
  /// The offsets, in the parser's UTF-8, of the characters that took one byte in ISO-8859-1.
  std::vector<std::ptrdiff_t> widened_;
};

/// All of an element's text, which comments may break up, without space at its ends.
std::string text_of(pugi::xml_node node);

void read_xmlbif(XmlFile& file);
void read_xdsl(XmlFile& file);

}  // namespace abduce::formats
