# Completion for aid and dl. In ~/.config/fish/config.fish: dl completion fish | source

function __dl_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l typed (string unescape -- $token)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -e words[1]
    command -q $program; or return
    set -l answer (command $program __complete $words "$typed" 2>/dev/null)
    switch "$answer[1]"
        case files
            # A command that fish does not know gets its own file completion.
            complete -C "__dl_any_file $token"
        case dirs
            __fish_complete_directories "$token"
        case words
            set -e answer[1]
            string join \n -- $answer
    end
end

for program in aid dl
    complete -c $program -e
    complete -c $program -f -k -a '(__dl_complete)'
end
