# shellcheck shell=bash
# provide PACKAGE:FILE...
# Installs each Debian package whose file is missing, if this machine allows it, and says so. Fails if it could not.
provide() {
    local missing=() wanted as_root=()
    for wanted in "$@"; do
        [[ -e ${wanted#*:} || -e /usr/local${wanted#*:/usr} ]] || command -v "${wanted#*:}" >/dev/null ||
            missing+=("${wanted%%:*}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo -n)
    if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
        echo "Installing Debian's ${missing[*]}"
        "${as_root[@]}" apt-get update -qq &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
                apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null && return 0
    fi
    echo "Could not install ${missing[*]}."
    return 1
}
