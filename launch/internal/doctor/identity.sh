# Prints the author that git is configured with, nothing if there is none, or "no-git".
command -v git >/dev/null || exec echo no-git
git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT 2>/dev/null || true
