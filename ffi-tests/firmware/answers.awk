# Compares a board's records with the host's: awk -f answers.awk HOST BOARD
/^#/ { next }
FILENAME == ARGV[1] { line[++expected] = $0; value[expected] = $NF; next }
{
  found++
  near = /^~/ && index(line[found], $1) == 1 && ($NF - value[found]) ^ 2 <= 1000 ^ 2
  if (!near && $0 != line[found]) {
    printf "%s: record %d is \"%s\", but on the host \"%s\"\n", FILENAME, found, $0, line[found]
    failed = 1
  }
}
END {
  if (found != expected || !found) printf "%s has %d records, and the host %d\n", ARGV[2], found, expected
  exit failed || found != expected || !found
}
