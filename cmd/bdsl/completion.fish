function __bdsl_complete
    set -l current (commandline -ct)
    set -l choices (bdsl completion fish -- (commandline -opc)[2..-1] "$current")
    if set -q choices[1]
        printf '%s\n' $choices
    else
        __fish_complete_path "$current"
    end
end
complete -c bdsl -f -a '(__bdsl_complete)'
