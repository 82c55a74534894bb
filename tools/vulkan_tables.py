#!/usr/bin/env python3
"""vulkan_tables.py VK_XML: writes backends/vulkan/registry_tables.inc from the Vulkan registry.

VK_XML comes with the Vulkan headers. It must be no newer than any headers that hone is built with.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from workspace import ROOT

# Capabilities and SPIR-V extensions for other stages, or for resources that hone cannot bind.
NOT_FOR_COMPUTE = re.compile(
    "geometry|tessell|fragment|mesh|ray_?(tr|qu|cu)|view|stencil|sample_?(mask|rate)|distance|interpolation|"
    "transform_?feedback|draw_?param|shader_?layer|attachment|inputoutput|demote|tile|enqueue|culling|reorder|"
    "micromap|cluster_acc|spheres|graph|tensors|tensorarray|_?heap|_?banks?$|_?bank|footprint|qcom|shading_?rate|"
    "coverage|vertex|post_depth|sparse|texelbuffer",
    re.IGNORECASE,
)
# Features that instructions or layouts need, though no capability names them.
FURTHER_FEATURES = {
    "computeFullSubgroups",
    "maintenance4",
    "scalarBlockLayout",
    "shaderDeviceClock",
    "shaderMaximalReconvergence",
    "shaderStorageImageExtendedFormats",
    "shaderSubgroupClock",
    "shaderSubgroupExtendedTypes",
    "shaderSubgroupUniformControlFlow",
    "shaderZeroInitializeWorkgroupMemory",
    "subgroupBroadcastDynamicId",
    "subgroupSizeControl",
    "uniformBufferStandardLayout",
    "vulkanMemoryModelAvailabilityVisibilityChains",
}
# Checks of bounds slow kernels down, and hide their stray writes.
NEVER_ENABLED = re.compile("Robust|CaptureReplay|MultiDevice|^sparse")
# Their members have the names of other features.
SUPERSEDED = {"VkPhysicalDeviceBufferDeviceAddressFeaturesEXT", "VkPhysicalDeviceCooperativeMatrixFeaturesNV"}
SUPERSEDED_EXTENSIONS = {"VK_EXT_buffer_device_address", "VK_NV_cooperative_matrix"}
# Without the feature, these depend on each image's format.
ONLY_BY_FEATURE = {"StorageImageReadWithoutFormat", "StorageImageWriteWithoutFormat"}
OLDEST_VERSION = "VK_VERSION_1_2"
CORE_STRUCT = re.compile(r"VkPhysicalDevice(?:Vulkan1(\d))?Features")


class Registry:
    def __init__(self, path: Path) -> None:
        self.root = ElementTree.parse(path).getroot()
        self.types = {each.attrib["name"]: each for each in self.root.iterfind("types/type[@category='struct']")}
        self.extensions = {
            each.attrib["name"]: each
            for each in self.root.iterfind("extensions/extension")
            if "vulkan" in each.attrib["supported"].split(",") and "platform" not in each.attrib
        }
        self.capabilities = self.rows("spirvcapabilities")
        self.spirv_extensions = self.rows("spirvextensions")

    def rows(self, table: str) -> dict[str, list[Element]]:
        rows = {}
        for row in self.root.iterfind(f"{table}/*"):
            name = row.attrib["name"]
            enables = [
                enable
                for enable in row
                if self.canonical(enable.get("struct", "")) not in SUPERSEDED
                and enable.get("extension") not in SUPERSEDED_EXTENSIONS
                and (name not in ONLY_BY_FEATURE or "feature" in enable.attrib)
            ]
            if enables and not NOT_FOR_COMPUTE.search(name):
                rows[name] = enables
        return rows

    def enables(self) -> Iterator[Element]:
        for row in (*self.capabilities.values(), *self.spirv_extensions.values()):
            yield from row

    def canonical(self, struct: str) -> str:
        return self.types[struct].get("alias", struct) if struct in self.types else struct

    def members(self, struct: str) -> list[str]:
        members = self.types[struct].iterfind("member")
        names = [each.findtext("name", "") for each in members if each.findtext("type") == "VkBool32"]
        return [name for name in names if not NEVER_ENABLED.search(name)]

    def feature_structs(self) -> dict[str, list[str]]:
        """Each structure that holds a feature of interest, with those features."""
        wanted = FURTHER_FEATURES | {enable.attrib["feature"] for enable in self.enables() if "feature" in enable.attrib}
        structs = {}
        for name, element in self.types.items():
            is_chained = "VkPhysicalDeviceFeatures2" in element.get("structextends", "")
            if name in SUPERSEDED or not (is_chained or CORE_STRUCT.fullmatch(name)):
                continue
            members = self.members(name)
            if not wanted.intersection(members):
                continue
            # The other members of an extension's structure refine the same ability.
            is_extra = not CORE_STRUCT.fullmatch(name) and not self.promotion(self.extension_of(name))
            structs[name] = [member for member in members if is_extra or member in wanted]
        return structs

    def extension_of(self, struct: str) -> str:
        """The most standard extension that declares it, if any does."""
        owners = [
            name
            for name, extension in self.extensions.items()
            if any(self.canonical(each.attrib["name"]) == struct for each in extension.iterfind("require/type"))
        ]
        return min(owners, key=lambda name: ("_KHR_" not in name, "_EXT_" not in name), default="")

    def promotion(self, extension: str) -> str:
        successor = self.extensions[extension].get("promotedto", "") if extension else ""
        return successor if successor.startswith("VK_VERSION") else ""

    def is_core(self, name: str) -> bool:
        version = name if name.startswith("VK_VERSION") else self.promotion(name)
        return bool(version) and version <= OLDEST_VERSION

    def stands_alone(self, extension: str, others: set[str]) -> bool:
        """Whether the oldest version and the other extensions give all that it depends on."""
        text = self.extensions[extension].get("depends", OLDEST_VERSION)
        text = re.sub(r"\w+", lambda name: str(int(name[0] in others or self.is_core(name[0]))), text)
        for _ in range(len(text)):
            text = re.sub(r"\((\d)\)", r"\1", text)
            text = re.sub(r"(\d)([+,])(\d)", lambda m: (min if m[2] == "+" else max)(m[1], m[3]), text, count=1)
        return text == "1"


def name_of(enable: Element) -> str:
    if "property" in enable.attrib:
        return enable.attrib["member" if enable.attrib["value"] == "VK_TRUE" else "value"]
    return enable.get("feature") or enable.get("extension") or enable.attrib["version"]


def any_of(enables: list[Element]) -> str:
    return '"' + " ".join(dict.fromkeys(name_of(enable) for enable in enables)) + '"'


def version_of(name: str) -> str:
    return name.replace("VK_VERSION", "VK_API_VERSION") if name else "kNever"


def table(row_type: str, name: str, rows: list[str]) -> str:
    body = "".join(f"    {{{row}}},\n" for row in dict.fromkeys(rows))
    return f"\nconstexpr auto {name} = std::to_array<{row_type}>({{\n{body}}});\n"


def tables(registry: Registry) -> Iterator[str]:
    structs = registry.feature_structs()
    names = {registry.extension_of(struct) for struct in structs} - {""}
    names |= {enable.attrib["extension"] for enable in registry.enables() if "extension" in enable.attrib}
    names = {name for name in names if name in registry.extensions and not registry.is_core(name)}
    rows = [f'"{name}", {version_of(registry.promotion(name))}' for name in sorted(names) if registry.stands_alone(name, names)]
    yield table("Extension", "kExtensions", rows)

    struct_rows, feature_rows = [], []
    for struct, members in structs.items():
        tag = registry.types[struct].find("member[@values]")
        kind = tag.attrib["values"] if tag is not None else "kBasicFeatures"
        core = CORE_STRUCT.fullmatch(struct)
        source = f"VK_VERSION_1_{core[1] or 0}" if core else registry.extension_of(struct)
        if tag is not None and source:
            struct_rows.append(f'{kind}, sizeof({struct}), "{source}"')
        feature_rows += [f'"{member}", {kind}, offsetof({struct}, {member})' for member in members]
    yield table("FeatureStruct", "kFeatureStructs", struct_rows)
    yield table("Feature", "kFeatures", feature_rows)

    rows = [
        f'"{name_of(each)}", offsetof(Properties, {"v11" if "11" in each.attrib["property"] else "v12"}.{each.get("member")}), '
        f"{each.get('value')}"
        for each in registry.enables()
        if "property" in each.attrib
    ]
    yield table("Property", "kProperties", rows)
    rows = [f"spv::Capability::{name}, {any_of(row)}" for name, row in registry.capabilities.items()]
    yield table("CapabilityNeed", "kCapabilities", rows)
    rows = [f'"{name}", {any_of(row)}' for name, row in registry.spirv_extensions.items()]
    yield table("ExtensionNeed", "kSpirvExtensions", rows)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    registry = Registry(Path(sys.argv[1]))
    patch = next(each for each in registry.root.iterfind("types/type[name='VK_HEADER_VERSION']") if each.get("api") != "vulkansc")
    release = "".join(patch.itertext()).split()[-1]
    head = f"// Written by tools/vulkan_tables.py from the Vulkan registry, header version {release}.\n"
    (ROOT / "backends/vulkan/registry_tables.inc").write_text(head + "".join(tables(registry)))


if __name__ == "__main__":
    main()
