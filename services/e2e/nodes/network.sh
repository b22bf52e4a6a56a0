# Sets up the test binary's new namespaces, then runs it.
mount -t tmpfs tmpfs /run

# The kubelet writes these machine-wide settings unless it reads the values that it wants.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  if [ -e "/proc/sys/${setting%=*}" ]; then
    file=$(mktemp -p /run)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  fi
done

printf 'nameserver %s\nsearch svc.%s\n' "$ADDRESS" "$DOMAIN" >/run/resolv.conf
mount --bind /run/resolv.conf /etc/resolv.conf

ip link set lo up
ip link add nodes type bridge
ip addr add "$ADDRESS/24" dev nodes
ip link set nodes up
ip route add default dev nodes
echo 1 >/proc/sys/net/ipv4/ip_forward

unset HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy
exec "$@"
