#!/bin/bash
# Usage: stand-in.sh BIN_DIR IMAGE
#
# Makes an image of Debian's PostgreSQL that starts as the official one does:
# as root, from POSTGRES_PASSWORD and PGDATA, through an entrypoint.
set -euo pipefail
bin=$1
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

programs=("$bin"/{postgres,initdb} "$bin"/../lib/{plpgsql,dict_snowball}.so /bin/{sh,mkdir,chown} /usr/bin/setpriv)
for file in $(realpath -s "${programs[@]}") $(ldd "${programs[@]}" | grep -o '\s/[^ ]*' | sort -u); do
	install -D "$file" "$root$file"
done
cp -rL --parents "$("$bin"/pg_config --sharedir)" /usr/share/zoneinfo/UTC "$root"
install -d "$root/etc"
echo 'postgres:x:999:999::/:/bin/sh' >"$root/etc/passwd"
cat >"$root/bin/docker-entrypoint.sh" <<'SCRIPT'
#!/bin/sh -e
as_postgres='setpriv --reuid 999 --regid 999 --clear-groups'
mkdir "$PGDATA"
chown 999 "$PGDATA"
echo "$POSTGRES_PASSWORD" >/password
$as_postgres initdb --no-sync --auth scram-sha-256 --pwfile /password
echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
exec $as_postgres "$@" -c listen_addresses='*' -c unix_socket_directories=
SCRIPT
chmod +x "$root/bin/docker-entrypoint.sh"

tar -C "$root" -c . | docker import --change "ENV PATH=$bin:/usr/bin:/bin" \
	--change 'ENTRYPOINT ["docker-entrypoint.sh"]' --change 'CMD ["postgres"]' - "$2"
tar -C "$root" -c . | docker import --change 'CMD ["no-such-server"]' - "$2-broken"
